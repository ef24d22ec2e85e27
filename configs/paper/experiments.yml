# The paper's experiments, for `spacy-quore experiment`. Each row names a config and a folder of
# corpus/paper. `settings` override the config, which alone has the paper's own. `start` is the
# experiment whose weights it starts from, `paper` is the published F1, and `keep` copies its
# predictions to benchmarks/predictions.

settings:
  # Three to five epochs in larger batches, in place of up to 15 in batches of 12.
  short: &short
    training.batcher.size: 64
    training.optimizer.learn_rate.initial_rate: 0.00007
    training.optimizer.learn_rate.warmup_steps: 45
    training.max_steps: 600
    training.eval_frequency: 150
  long: &long
    training.batcher.size: 32
    training.optimizer.learn_rate.initial_rate: 0.00004
    training.max_steps: 1500
    training.eval_frequency: 300
  ablation: &ablation
    <<: *short
    training.max_steps: 450
  # About 2.5 epochs, with little padding.
  cpu: &cpu
    training.batcher: {"@batchers": spacy.batch_by_padded.v1, size: 700, buffer: 512, discard_oversize: false}
    training.optimizer.L2: 0.0
    training.optimizer.learn_rate.initial_rate: 0.00005
    training.optimizer.learn_rate.warmup_steps: 60
    training.max_steps: 900
    training.eval_frequency: 300
  chinese: &chinese
    <<: *short
    nlp.lang: zh
    components.quore_relation.model.name: google-bert/bert-base-chinese
  roberta: &roberta
    <<: *long
    training.optimizer.learn_rate.initial_rate: 0.00003
    components.quore_relation.model.name: FacebookAI/roberta-base

experiments:
  lsoie_wiki:
    corpus: lsoie_wiki
    paper: 0.9650
    keep: true
    settings: *cpu
  pretraining:
    corpus: pretraining
    dev: lsoie_wiki
    settings:
      <<: *short
      training.max_steps: 300
  lsoie_wiki_pretrained:
    corpus: lsoie_wiki
    start: pretraining
    paper: 0.9650
    settings: *long
  lsoie_wiki_long:
    corpus: lsoie_wiki
    paper: 0.9650
    settings: *long
  lsoie_wiki_roberta:
    corpus: lsoie_wiki
    settings: *roberta
  lsoie_wiki_encode_once:
    config: encode_once.cfg
    corpus: lsoie_wiki
  pretraining_aug:
    corpus: pretraining_aug
    dev: lsoie_wiki_aug
    settings:
      <<: *short
      training.max_steps: 300
  lsoie_wiki_aug:
    corpus: lsoie_wiki_aug
    start: pretraining_aug
    paper: 0.9159
    keep: true
    settings: *long
  lsoie_wiki_aug_no_pretraining:
    corpus: lsoie_wiki_aug
    paper: 0.9159
    settings: *long
  lsoie_wiki_aug_roberta:
    corpus: lsoie_wiki_aug
    settings: *roberta
  lsoie_wiki_aug_encode_once:
    config: encode_once.cfg
    corpus: lsoie_wiki_aug
  lsoie_sci:
    corpus: lsoie_sci
    paper: 0.9740
    settings: *short
  lsoie_sci_aug:
    corpus: lsoie_sci_aug
    settings: *short
  openie4:
    corpus: openie4
    paper: 0.9891
    settings: *short
  openie4_aug:
    corpus: openie4_aug
    paper: 0.9605
    settings: *short
  sse_qm:
    corpus: lsoie_wiki
    paper: 0.9650
    settings:
      <<: *ablation
      components.quore_relation.model.heads: sse
      components.quore_relation.model.template: qm
  sse_none:
    corpus: lsoie_wiki
    paper: 0.9654
    settings:
      <<: *ablation
      components.quore_relation.model.heads: sse
      components.quore_relation.model.template: none
  sse_comma:
    corpus: lsoie_wiki
    paper: 0.9660
    settings:
      <<: *ablation
      components.quore_relation.model.heads: sse
      components.quore_relation.model.template: comma
  sse_english:
    corpus: lsoie_wiki
    paper: 0.9663
    settings:
      <<: *ablation
      components.quore_relation.model.heads: sse
      components.quore_relation.model.template: english
  qasl_qm:
    corpus: lsoie_wiki
    paper: 0.9611
    settings:
      <<: *ablation
      components.quore_relation.model.heads: qasl
      components.quore_relation.model.template: qm
  qasl_none:
    corpus: lsoie_wiki
    paper: 0.9548
    settings:
      <<: *ablation
      components.quore_relation.model.heads: qasl
      components.quore_relation.model.template: none
  qasl_comma:
    corpus: lsoie_wiki
    paper: 0.9537
    settings:
      <<: *ablation
      components.quore_relation.model.heads: qasl
      components.quore_relation.model.template: comma
  qasl_english:
    corpus: lsoie_wiki
    paper: 0.9585
    settings:
      <<: *ablation
      components.quore_relation.model.heads: qasl
      components.quore_relation.model.template: english
  both_qm:
    corpus: lsoie_wiki
    paper: 0.9650
    settings:
      <<: *ablation
      components.quore_relation.model.heads: both
      components.quore_relation.model.template: qm
  both_none:
    corpus: lsoie_wiki
    paper: 0.9664
    settings:
      <<: *ablation
      components.quore_relation.model.heads: both
      components.quore_relation.model.template: none
  both_comma:
    corpus: lsoie_wiki
    paper: 0.9674
    settings:
      <<: *ablation
      components.quore_relation.model.heads: both
      components.quore_relation.model.template: comma
  both_english:
    corpus: lsoie_wiki
    paper: 0.9640
    settings:
      <<: *ablation
      components.quore_relation.model.heads: both
      components.quore_relation.model.template: english
  coer:
    corpus: coer
    paper: 0.9356
    settings: *chinese
  coer_aug:
    corpus: coer_aug
    settings: *chinese
  saoke:
    corpus: saoke
    paper: 0.8887
    settings: *chinese
  coer_sse:
    corpus: coer
    paper: 0.9377
    settings:
      <<: *chinese
      components.quore_relation.model.heads: sse
  coer_qasl:
    corpus: coer
    paper: 0.9318
    settings:
      <<: *chinese
      components.quore_relation.model.heads: qasl
