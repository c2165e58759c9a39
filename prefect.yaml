# For `prefect deploy --all`, run in this folder. It needs a process work pool named `local`.
# Give a deployment `schedules: [{cron: "0 6 1 * *"}]` to run it every month.
deployments:
  - name: build
    entrypoint: examboard.flows.build:build
    work_pool: {name: local}
    concurrency_limit: 1
  - name: edition
    entrypoint: examboard.flows.edition:edition
    work_pool: {name: local}
    concurrency_limit: 1
  - name: watch
    entrypoint: examboard.flows.watch:watch
    work_pool: {name: local}
    concurrency_limit: 1
