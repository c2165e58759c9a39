# The pipeline, as `examboard init` writes it. Settings belong in params.yaml.
stages:
  stamp:
    desc: Digest each stage's code, prompts and settings, so that DVC sees them change
    cmd: examboard stage stamp
    always_changed: true
    params: [models]
    outs: [data/stamp/digests.json]
  topics:
    desc: "Spread the subject, a taxonomy or documents over topics"
    cmd: examboard stage topics
    params:
      - subject
      - data/stamp/digests.json: [topics]
    outs:
      - data/topics/topics.parquet
      - data/topics/attributes.parquet
      - data/topics/passages.parquet
      - data/topics/skipped.parquet
      - data/topics/calls.parquet: {persist: true}
      - data/topics/checks.json
  questions:
    desc: "Each generator writes its bank"
    cmd: examboard stage questions
    deps:
      - data/topics/attributes.parquet
      - data/topics/passages.parquet
    params:
      - subject
      - size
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
      - data/stamp/digests.json: [paraphrase]
    outs:
      - data/paraphrase/paraphrased.parquet
      - data/paraphrase/calls.parquet: {persist: true}
      - data/paraphrase/checks.json
  labels:
    desc: "All generators solve each item, disputes are adjudicated, and your corrections override"
    cmd: examboard stage labels
    deps:
      - data/paraphrase/paraphrased.parquet
    params:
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
      - data/topics/passages.parquet
    params:
      - data/stamp/digests.json: [answers]
    outs:
      - data/answers/answers.parquet
      - data/answers/calls.parquet: {persist: true}
      - data/answers/checks.json
  rubric:
    desc: "Set the rubric for open items, by AutoCalibrate if you have rated answers"
    cmd: examboard stage rubric
    params:
      - data/stamp/digests.json: [rubric]
    outs:
      - data/rubric/rubric.parquet
      - data/rubric/calibration.parquet
      - data/rubric/ratings.parquet
      - data/rubric/calls.parquet: {persist: true}
      - data/rubric/criteria.yaml
      - data/rubric/checks.json
  scores:
    desc: "Grade by rule, or by peer judges"
    cmd: examboard stage scores
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
    params:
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
      - data/topics/passages.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
      - data/scores/scores.parquet
    params:
      - data/stamp/digests.json: [followups]
    outs:
      - data/followups/followups.parquet
      - data/followups/calls.parquet: {persist: true}
      - data/followups/checks.json
  comparisons:
    desc: "Sort open answers by comparing pairs, in both orders"
    cmd: examboard stage comparisons
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
    params:
      - data/stamp/digests.json: [comparisons]
    outs:
      - data/comparisons/verdicts.parquet
      - data/comparisons/calls.parquet: {persist: true}
      - data/comparisons/checks.json
  audit:
    desc: "Have the candidates sit your reference benchmark, and run the optional audits"
    cmd: examboard stage audit
    deps:
      - data/labels/items.parquet
      - data/answers/answers.parquet
      - data/rubric/rubric.parquet
    params:
      - subject
      - data/stamp/digests.json: [audit]
    outs:
      - data/audit/scores.parquet
      - data/audit/wording.parquet
      - data/audit/measures.parquet
      - data/audit/calls.parquet: {persist: true}
      - data/audit/checks.json
  ensemble:
    desc: "Measure and remove self-bias, weight the banks, draw the benchmark"
    cmd: examboard stage ensemble
    deps:
      - data/labels/items.parquet
      - data/labels/votes.parquet
      - data/scores/scores.parquet
      - data/rubric/ratings.parquet
      - data/followups/followups.parquet
      - data/comparisons/verdicts.parquet
      - data/audit/scores.parquet
      - data/audit/wording.parquet
      - data/audit/measures.parquet
      - data/topics/calls.parquet
      - data/questions/calls.parquet
      - data/paraphrase/calls.parquet
      - data/labels/calls.parquet
      - data/answers/calls.parquet
    params:
      - size
      - data/stamp/digests.json: [ensemble]
    outs:
      - data/ensemble/benchmark.parquet
      - data/ensemble/leaderboard.parquet
      - data/ensemble/pairs.parquet
      - data/ensemble/bias.parquet
      - data/ensemble/weights.parquet
      - data/ensemble/robustness.parquet
      - data/ensemble/breakdown.parquet
      - data/ensemble/item_analysis.parquet
      - data/ensemble/judges.parquet
      - data/ensemble/people.parquet
      - data/ensemble/reference_bias.parquet
      - data/ensemble/reference_models.parquet
      - data/ensemble/drift.parquet
      - data/ensemble/measures.parquet
      - data/ensemble/warnings.parquet
      - data/ensemble/rejects.parquet
      - data/ensemble/checks.json
  report:
    desc: "Write the report, the metrics and the plots"
    cmd: examboard stage report
    deps:
      - data/topics/skipped.parquet
      - data/questions/rejects.parquet
      - data/labels/rejects.parquet
      - data/labels/items.parquet
      - data/labels/votes.parquet
      - data/answers/answers.parquet
      - data/rubric/calibration.parquet
      - data/scores/scores.parquet
      - data/followups/followups.parquet
      - data/ensemble/benchmark.parquet
      - data/ensemble/leaderboard.parquet
      - data/ensemble/pairs.parquet
      - data/ensemble/bias.parquet
      - data/ensemble/weights.parquet
      - data/ensemble/robustness.parquet
      - data/ensemble/breakdown.parquet
      - data/ensemble/item_analysis.parquet
      - data/ensemble/judges.parquet
      - data/ensemble/people.parquet
      - data/ensemble/reference_bias.parquet
      - data/ensemble/reference_models.parquet
      - data/ensemble/drift.parquet
      - data/ensemble/measures.parquet
      - data/ensemble/warnings.parquet
      - data/topics/calls.parquet
      - data/questions/calls.parquet
      - data/paraphrase/calls.parquet
      - data/labels/calls.parquet
      - data/answers/calls.parquet
      - data/rubric/calls.parquet
      - data/scores/calls.parquet
      - data/followups/calls.parquet
      - data/comparisons/calls.parquet
      - data/audit/calls.parquet
      - data/topics/checks.json
      - data/questions/checks.json
      - data/paraphrase/checks.json
      - data/labels/checks.json
      - data/answers/checks.json
      - data/rubric/checks.json
      - data/scores/checks.json
      - data/followups/checks.json
      - data/comparisons/checks.json
      - data/audit/checks.json
      - data/ensemble/checks.json
    params:
      - subject
      - data/stamp/digests.json: [report]
    outs:
      - data/report/index.html
    metrics:
      - data/report/metrics.json
    plots:
      - data/report/scores.json: {template: bar_horizontal, x: score, y: model}
      - data/report/bias.json: {template: bar_horizontal, x: self_bias, y: examiner}
