# For `prefect deploy --all`, run in this folder. It needs a process work pool named `local`.
deployments:
  - name: build
    entrypoint: examboard.flows.build:build
    work_pool: {name: local}
    concurrency_limit: 1
