subject: school science
# Items in the benchmark. Raising it keeps the items and calls that you have.
size: 10
# Self-bias can be told from ability once three families take part. A model with no `roles` is only
# a candidate, so adding it leaves the exam as it is.
models:
  granite:
    model: ibm-granite/granite-4.0-350m
    base_url: embedded
    roles: [generator, candidate, judge]
    concurrency: 1
    max_tokens: 256
  smollm:
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    base_url: embedded
    roles: [generator, candidate, judge]
    concurrency: 1
    max_tokens: 256
  olmo:
    model: allenai/OLMo-2-0425-1B-Instruct
    base_url: embedded
    roles: [generator, candidate, judge]
    concurrency: 1
    max_tokens: 256

# These keep a first try short. For larger models remove them, and `concurrency` and `max_tokens` above.
brief: true
topics: {count: 4}
followups: {enabled: true, items: 3}
comparisons: {enabled: true, items: 1}

kinds: {choice: 4, number: 2, text: 2, open: 2}
silencer: {attribute_integration: true, cross_paraphrase: true, label_calibration: true}

language: en
# Change `seed` to write a fresh exam, and `sitting` to ask the candidates afresh.
seed: 0
sitting: 0
version: 1
