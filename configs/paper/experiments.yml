# The paper's experiments, for `spacy-quore experiment`. Each row names a config and a folder of
# corpus/paper. `settings` override the config; with none, it has the paper's own.
# `start` is the experiment whose weights it starts from, `paper` is the published F1, and `keep`
# copies its predictions to benchmarks/predictions.

settings:
  # A few epochs in large batches, in place of up to 15 in batches of 12.
  short: &short
    training.batcher.size: 64
    training.optimizer.learn_rate.initial_rate: 0.00007
    training.max_steps: 450
    training.optimizer.learn_rate.warmup_steps: 40
    training.eval_frequency: 150
  chinese: &chinese
    <<: *short
    nlp.lang: zh
    components.quore_relation.model.name: google-bert/bert-base-chinese

experiments:
  lsoie_wiki: {config: query_encoder.cfg, corpus: lsoie_wiki, settings: *short, paper: 0.9650, keep: true}
  coer: {config: query_encoder.cfg, corpus: coer, settings: *chinese}
