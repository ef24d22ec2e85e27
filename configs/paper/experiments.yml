# The paper's experiments, for `spacy-quore experiment`.
#
# corpus:   a folder of corpus/paper; `dev` takes the dev set from another
# config:   query_encoder.cfg, which has the paper's settings, unless another is named
# settings: overrides of the config
# start:    the experiment whose weights this one starts from
# quick:    a `start` and more `settings`, which fit the run to a CPU; --full leaves them out
# paper:    the published F1
# keep:     copy the predictions, config and log to benchmarks/predictions

shortcuts:
  # About 28 queries a step, with little padding, and no checkpoint to choose but the last.
  schedule: &schedule
    training.batcher: {"@batchers": spacy.batch_by_padded.v1, size: 700, buffer: 512, discard_oversize: false}
    training.optimizer.L2: 0.0
    training.optimizer.learn_rate.warmup_steps: 20
  distilbert: &distilbert
    <<: *schedule
    components.quore_relation.model.name: distilbert/distilbert-base-cased-distilled-squad
    training.optimizer.learn_rate.initial_rate: 0.00008
    training.max_steps: 450
    training.eval_frequency: 450
  # A cross-encoder already matches words between its two segments, so it learns this task soon.
  minilm: &minilm
    <<: *schedule
    components.quore_relation.model.name: cross-encoder/ms-marco-MiniLM-L6-v2
    corpora.dev.limit: 100
    training.optimizer.learn_rate.initial_rate: 0.0003
    training.optimizer.learn_rate.warmup_steps: 10
    training.max_steps: 120
    training.eval_frequency: 120
  encode_once: &encode_once
    <<: *schedule
    corpora.dev.limit: 100
    training.max_steps: 300
    training.eval_frequency: 300
  # From the step student-zh.
  small_chinese: &small_chinese
    <<: *minilm
    components.quore_relation.model.name: training/zh/student.safetensors
    training.max_steps: 300
    training.eval_frequency: 300

chinese: &chinese
  nlp.lang: zh
  components.quore_relation.model.name: google-bert/bert-base-chinese

experiments:
  lsoie_wiki:
    corpus: lsoie_wiki
    paper: 0.9650
    keep: true
    quick: {settings: *distilbert}
  lsoie_wiki_aug:
    corpus: lsoie_wiki_aug
    paper: 0.9159
    keep: true
    quick:
      start: lsoie_wiki
      settings:
        <<: *distilbert
        corpora.dev.limit: 100
        training.optimizer.learn_rate.warmup_steps: 10
        training.max_steps: 100
        training.eval_frequency: 100
  lsoie_wiki_encode_once:
    config: encode_once.cfg
    corpus: lsoie_wiki
    quick: {settings: *encode_once}
  lsoie_wiki_aug_encode_once:
    config: encode_once.cfg
    corpus: lsoie_wiki_aug
    quick: {start: lsoie_wiki_encode_once, settings: *encode_once}
  lsoie_sci:
    corpus: lsoie_sci
    paper: 0.9740
    quick: {settings: *minilm}
  lsoie_sci_aug:
    corpus: lsoie_sci_aug
    quick: {start: lsoie_sci, settings: *minilm}
  openie4:
    corpus: openie4
    paper: 0.9891
    quick: {settings: *minilm}
  openie4_aug:
    corpus: openie4_aug
    paper: 0.9605
    quick: {start: openie4, settings: *minilm}
  sse_qm:
    corpus: lsoie_wiki
    paper: 0.9650
    settings: {components.quore_relation.model.heads: sse, components.quore_relation.model.template: qm}
    quick: {settings: *minilm}
  sse_none:
    corpus: lsoie_wiki
    paper: 0.9654
    settings: {components.quore_relation.model.heads: sse, components.quore_relation.model.template: none}
    quick: {settings: *minilm}
  sse_comma:
    corpus: lsoie_wiki
    paper: 0.9660
    settings: {components.quore_relation.model.heads: sse, components.quore_relation.model.template: comma}
    quick: {settings: *minilm}
  sse_english:
    corpus: lsoie_wiki
    paper: 0.9663
    settings: {components.quore_relation.model.heads: sse, components.quore_relation.model.template: english}
    quick: {settings: *minilm}
  qasl_qm:
    corpus: lsoie_wiki
    paper: 0.9611
    settings: {components.quore_relation.model.heads: qasl, components.quore_relation.model.template: qm}
    quick: {settings: *minilm}
  qasl_none:
    corpus: lsoie_wiki
    paper: 0.9548
    settings: {components.quore_relation.model.heads: qasl, components.quore_relation.model.template: none}
    quick: {settings: *minilm}
  qasl_comma:
    corpus: lsoie_wiki
    paper: 0.9537
    settings: {components.quore_relation.model.heads: qasl, components.quore_relation.model.template: comma}
    quick: {settings: *minilm}
  qasl_english:
    corpus: lsoie_wiki
    paper: 0.9585
    settings: {components.quore_relation.model.heads: qasl, components.quore_relation.model.template: english}
    quick: {settings: *minilm}
  both_qm:
    corpus: lsoie_wiki
    paper: 0.9650
    settings: {components.quore_relation.model.heads: both, components.quore_relation.model.template: qm}
    quick: {settings: *minilm}
  both_none:
    corpus: lsoie_wiki
    paper: 0.9664
    settings: {components.quore_relation.model.heads: both, components.quore_relation.model.template: none}
    quick: {settings: *minilm}
  both_comma:
    corpus: lsoie_wiki
    paper: 0.9674
    settings: {components.quore_relation.model.heads: both, components.quore_relation.model.template: comma}
    quick: {settings: *minilm}
  both_english:
    corpus: lsoie_wiki
    paper: 0.9640
    settings: {components.quore_relation.model.heads: both, components.quore_relation.model.template: english}
    quick: {settings: *minilm}
  coer:
    corpus: coer
    paper: 0.9356
    settings: *chinese
    quick: {settings: *small_chinese}
  coer_aug:
    corpus: coer_aug
    settings: *chinese
    quick: {start: coer, settings: *small_chinese}
  saoke:
    corpus: saoke
    paper: 0.8887
    settings: *chinese
    quick: {settings: *small_chinese}
  coer_sse:
    corpus: coer
    paper: 0.9377
    settings: {<<: *chinese, components.quore_relation.model.heads: sse}
    quick: {settings: *small_chinese}
  coer_qasl:
    corpus: coer
    paper: 0.9318
    settings: {<<: *chinese, components.quore_relation.model.heads: qasl}
    quick: {settings: *small_chinese}
  # Not in the paper: more tuples to start from, and a stronger encoder.
  pretraining:
    corpus: pretraining
    dev: lsoie_wiki
    settings: {training.max_steps: 2000}
    quick: {settings: *minilm}
  lsoie_wiki_pretrained:
    corpus: lsoie_wiki
    start: pretraining
    quick: {settings: *minilm}
  lsoie_wiki_roberta:
    corpus: lsoie_wiki
    settings: {components.quore_relation.model.name: FacebookAI/roberta-base}
    quick:
      settings:
        <<: *distilbert
        components.quore_relation.model.name: FacebookAI/roberta-base
        training.optimizer.learn_rate.initial_rate: 0.00004
