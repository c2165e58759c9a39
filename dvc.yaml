# The pipeline, as `examboard init` writes it. Settings belong in params.yaml.
stages:
  stamp:
    desc: Digest each stage's code, prompts and settings, so that DVC sees them change
    cmd: examboard stage stamp
    always_changed: true
    outs: [data/stamp/digests.json]
  topics:
    desc: "Spread the subject over topics, with Attribute Integration"
    cmd: examboard stage topics
    params:
      - subject
      - models
      - data/stamp/digests.json: [topics]
    outs:
      - data/topics/topics.parquet
      - data/topics/attributes.parquet
      - data/topics/calls.parquet: {persist: true}
      - data/topics/checks.json
  questions:
    desc: "Each generator writes its bank"
    cmd: examboard stage questions
    deps:
      - data/topics/attributes.parquet
    params:
      - subject
      - size
      - models
      - data/stamp/digests.json: [questions]
    outs:
      - data/questions/drafts.parquet
      - data/questions/rejects.parquet
      - data/questions/calls.parquet: {persist: true}
      - data/questions/checks.json
  paraphrase:
    desc: "Another family rewords each question"
    cmd: examboard stage paraphrase
    deps:
      - data/questions/drafts.parquet
    params:
      - models
      - data/stamp/digests.json: [paraphrase]
    outs:
      - data/paraphrase/paraphrased.parquet
      - data/paraphrase/calls.parquet: {persist: true}
      - data/paraphrase/checks.json
  labels:
    desc: "All generators solve each item, and disputes are adjudicated"
    cmd: examboard stage labels
    deps:
      - data/paraphrase/paraphrased.parquet
    params:
      - models
      - data/stamp/digests.json: [labels]
    outs:
      - data/labels/items.parquet
      - data/labels/votes.parquet
      - data/labels/rejects.parquet
      - data/labels/calls.parquet: {persist: true}
      - data/labels/checks.json
  answers:
    desc: "Every candidate answers every item"
    cmd: examboard stage answers
    deps:
      - data/labels/items.parquet
    params:
      - models
      - data/stamp/digests.json: [answers]
    outs:
      - data/answers/answers.parquet
      - data/answers/calls.parquet: {persist: true}
      - data/answers/checks.json
  rubric:
    desc: "Set the rubric for open items"
    cmd: examboard stage rubric
    params:
      - data/stamp/digests.json: [rubric]
    outs:
      - data/rubric/rubric.parquet
      - data/rubric/checks.json
  scores:
    desc: "Grade by rule, or by peer judges"
    cmd: examboard stage scores
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
    params:
      - models
      - data/stamp/digests.json: [scores]
    outs:
      - data/scores/scores.parquet
      - data/scores/calls.parquet: {persist: true}
      - data/scores/checks.json
  followups:
    desc: "Ask deeper questions on answers with full marks"
    cmd: examboard stage followups
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
      - data/scores/scores.parquet
    params:
      - models
      - data/stamp/digests.json: [followups]
    outs:
      - data/followups/followups.parquet
      - data/followups/calls.parquet: {persist: true}
      - data/followups/checks.json
  comparisons:
    desc: "Compare open answers in pairs, in both orders"
    cmd: examboard stage comparisons
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
    params:
      - models
      - data/stamp/digests.json: [comparisons]
    outs:
      - data/comparisons/verdicts.parquet
      - data/comparisons/calls.parquet: {persist: true}
      - data/comparisons/checks.json
  ensemble:
    desc: "Measure and remove self-bias, weight the banks, draw the benchmark"
    cmd: examboard stage ensemble
    deps:
      - data/labels/items.parquet
      - data/scores/scores.parquet
      - data/answers/calls.parquet
      - data/followups/followups.parquet
      - data/comparisons/verdicts.parquet
    params:
      - size
      - models
      - data/stamp/digests.json: [ensemble]
    outs:
      - data/ensemble/benchmark.parquet
      - data/ensemble/leaderboard.parquet
      - data/ensemble/pairs.parquet
      - data/ensemble/bias.parquet
      - data/ensemble/weights.parquet
      - data/ensemble/warnings.parquet
      - data/ensemble/rejects.parquet
      - data/ensemble/checks.json
  report:
    desc: "Write the report, the metrics and the plot"
    cmd: examboard stage report
    deps:
      - data/questions/rejects.parquet
      - data/labels/rejects.parquet
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/scores/scores.parquet
      - data/ensemble/benchmark.parquet
      - data/ensemble/leaderboard.parquet
      - data/ensemble/bias.parquet
      - data/ensemble/weights.parquet
      - data/ensemble/warnings.parquet
      - data/topics/calls.parquet
      - data/questions/calls.parquet
      - data/paraphrase/calls.parquet
      - data/labels/calls.parquet
      - data/answers/calls.parquet
      - data/scores/calls.parquet
      - data/followups/calls.parquet
      - data/comparisons/calls.parquet
    params:
      - subject
      - data/stamp/digests.json: [report]
    outs:
      - data/report/index.html
    metrics:
      - data/report/metrics.json
    plots:
      - data/report/scores.json: {template: bar_horizontal, x: score, y: model}
