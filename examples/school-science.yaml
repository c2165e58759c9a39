# The study behind `examboard demo` and docs/figures.md. It takes about two hours on two cores.
#   examboard init study && cp examples/school-science.yaml study/params.yaml
# Put the test split of ARC-Easy (Clark et al. 2018) beside it as arc_easy.jsonl, then run `examboard run` there.
subject: "school science: biology, chemistry, physics and Earth science"
size: 135
models:
  granite: {model: ibm-granite/granite-4.0-350m, base_url: embedded, roles: [generator, candidate], max_tokens: 256}
  olmo: {model: allenai/OLMo-2-0425-1B-Instruct, base_url: embedded, roles: [generator, candidate], max_tokens: 256}
  smollm-large: {model: HuggingFaceTB/SmolLM2-1.7B-Instruct, base_url: embedded, roles: [generator, candidate], max_tokens: 256}
  smollm-medium: {model: HuggingFaceTB/SmolLM2-360M-Instruct, base_url: embedded, max_tokens: 256}
  smollm-small: {model: HuggingFaceTB/SmolLM2-135M-Instruct, base_url: embedded, max_tokens: 256}
kinds: {choice: 1}
brief: true
topics: {count: 16}
reference: {items: arc_easy.jsonl, count: 150}
