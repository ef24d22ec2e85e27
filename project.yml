title: "spacy-quore"
description: >-
  Trains and scores both pipes, rebuilds the bundles, and reruns the QuORE paper. Corpora come from
  the pinned URLs in assets/manifest.tsv, or from the folder that SPACY_QUORE_MIRROR names.

vars:
  gpu: -1
  # For `all`: tiny or full, and dev or test.
  size: "full"
  split: "test"
  # For `paper`: names from configs/paper/experiments.yml, or none for all.
  experiments: ""
  # For `paper`: quick, which fits a CPU, or full, the paper's own settings.
  schedule: "quick"
  # For `english`.
  steps: 9000
  # For `implicit`.
  parser: "en_core_web_sm"
  vectors: "en_core_web_lg"

directories: ["assets/full", "corpus", "training", "benchmarks/results"]

workflows:
  # The size is in the steps' names, so that project.lock remembers each size on its own.
  all:
    - fetch-${vars.size}
    - convert-${vars.size}
    - augment-${vars.size}
    - train-${vars.size}
    - calibrate-${vars.size}
    - evaluate-${vars.size}
    - report-${vars.size}
  paper:
    - fetch
    - convert-paper
    - convert-chinese
    - add-negatives
    - convert-labelled-zh
    - student-zh
    - experiment
    - report-experiments
  english: [fetch, convert-labelled, augment, train, calibrate, bundle, evaluate]
  chinese: [fetch, convert-labelled-zh, student-zh, train-zh, calibrate-zh, bundle-zh, evaluate-zh]
  implicit: [fetch, questions, convert-implicit, train-baseline, evaluate-implicit]

commands:
  - name: fetch-${vars.size}
    help: "Fetch the corpora that this size needs"
    script:
      - "python -m spacy_quore fetch --size ${vars.size}"

  - name: convert-${vars.size}
    help: "Turn this size's labelled sentences into Docs"
    script:
      - "python -m spacy_quore convert-labelled corpus/${vars.size} --size ${vars.size}"
    deps: [assets/manifest.tsv, assets/model-labelled, assets/regression_inputs.txt]
    outputs:
      - corpus/${vars.size}/train.spacy
      - corpus/${vars.size}/dev.spacy
      - corpus/${vars.size}/dev-written.spacy
      - corpus/${vars.size}/test.spacy
      - corpus/${vars.size}/test-written.spacy
      - corpus/${vars.size}/short.spacy

  - name: augment-${vars.size}
    help: "Add copies in other letter cases, and without the full stop"
    script:
      - >-
        python -m spacy_quore augment corpus/${vars.size}/train.spacy
        corpus/${vars.size}/train-augmented.spacy
    deps: ["corpus/${vars.size}/train.spacy"]
    outputs: ["corpus/${vars.size}/train-augmented.spacy"]

  - name: train-${vars.size}
    help: "Train both pipes on one encoder"
    script:
      - >-
        python -m spacy_quore train corpus/${vars.size}/train-augmented.spacy
        corpus/${vars.size}/dev.spacy training/${vars.size} --size ${vars.size} --gpu-id ${vars.gpu}
    deps:
      - configs/en_joint.cfg
      - spacy_quore/cli/sizes.py
      - corpus/${vars.size}/train-augmented.spacy
      - corpus/${vars.size}/dev.spacy
    outputs: ["training/${vars.size}/model-best"]

  - name: calibrate-${vars.size}
    help: "Fit the scores on dev"
    script:
      - >-
        python -m spacy_quore calibrate training/${vars.size}/model-best
        corpus/${vars.size}/dev.spacy training/${vars.size}/calibrated
    deps: ["training/${vars.size}/model-best", "corpus/${vars.size}/dev.spacy"]
    outputs: ["training/${vars.size}/calibrated"]

  - name: evaluate-${vars.size}
    help: "Score the trained pipeline"
    script:
      - >-
        python -m spacy_quore evaluate corpus/${vars.size} --size ${vars.size} --split ${vars.split}
        --model training/${vars.size}/calibrated --output training/${vars.size}/scores.json --quiet
    deps: [assets/manifest.tsv, "training/${vars.size}/calibrated", "corpus/${vars.size}"]
    outputs: ["training/${vars.size}/scores.json"]

  - name: report-${vars.size}
    help: "Print the results table"
    script:
      - "python -m spacy_quore report-scores training/${vars.size}/scores.json"
    deps: ["training/${vars.size}/scores.json"]

  - name: fetch
    help: "Fetch the corpora and verify their checksums"
    script:
      - "python -m spacy_quore fetch"

  - name: convert-labelled
    help: "Turn the labelled sentences into Docs, keeping every test sentence out of train"
    script:
      - "python -m spacy_quore convert-labelled corpus"
    deps: [assets/manifest.tsv, assets/model-labelled, assets/regression_inputs.txt]
    outputs:
      - corpus/train.spacy
      - corpus/dev.spacy
      - corpus/dev-written.spacy
      - corpus/test.spacy
      - corpus/test-written.spacy
      - corpus/short.spacy

  - name: augment
    help: "Add copies in other letter cases, and without the full stop"
    script:
      - "python -m spacy_quore augment corpus/train.spacy corpus/train-augmented.spacy"
    deps: [corpus/train.spacy]
    outputs: [corpus/train-augmented.spacy]

  - name: train
    help: "Train both pipes on one encoder"
    script:
      - >-
        python -m spacy train configs/en_joint.cfg --output training/en --gpu-id ${vars.gpu}
        --paths.train corpus/train-augmented.spacy --paths.dev corpus/dev.spacy
        --training.max_steps ${vars.steps}
    deps: [configs/en_joint.cfg, corpus/train-augmented.spacy, corpus/dev.spacy]
    outputs: [training/en/model-best]

  - name: calibrate
    help: "Fit the scores on dev"
    script:
      - "python -m spacy_quore calibrate training/en/model-best corpus/dev.spacy training/en/calibrated"
    deps: [training/en/model-best, corpus/dev.spacy]
    outputs: [training/en/calibrated]

  - name: bundle
    help: "Replace the package's English weights"
    script:
      - "python -m spacy_quore bundle training/en/calibrated spacy_quore/weights/en"
    deps: [training/en/calibrated]
    outputs: [spacy_quore/weights/en]

  - name: evaluate
    help: "Score the bundle on the model-labelled test set, BenchIE, CaRB and Re-OIE2016"
    script:
      - "python -m spacy_quore evaluate corpus --split test --output benchmarks/results/en.json"
    deps:
      - assets/manifest.tsv
      - spacy_quore/weights/en
      - corpus/test.spacy
      - corpus/test-written.spacy
      - corpus/short.spacy
    outputs: [benchmarks/results/en.json]

  - name: convert-labelled-zh
    help: "Turn the Chinese sentences into Docs, the unlabelled ones too"
    script:
      - "python -m spacy_quore convert-labelled corpus/zh --lang zh --unlabelled"
    deps: [assets/manifest.tsv, assets/model-labelled, assets/regression_inputs.txt]
    outputs: [corpus/zh]

  - name: student-zh
    help: "Cut a small Chinese encoder from multilingual MiniLM"
    script:
      - >-
        python -m spacy_quore student sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
        training/zh/student.safetensors --chinese corpus/zh
    deps: [corpus/zh]
    outputs: [training/zh/student.safetensors]

  - name: train-zh
    help: "Train both Chinese pipes on that encoder"
    script:
      - >-
        python -m spacy train configs/en_joint.cfg --output training/zh --gpu-id ${vars.gpu}
        --nlp.lang zh --paths.train corpus/zh/train.spacy --paths.dev corpus/zh/dev.spacy
        --paths.encoder training/zh/student.safetensors
        --components.tok2vec.model.learn_rate_scale 0.3
        --training.max_steps 3600 --training.eval_frequency 400
    deps:
      - configs/en_joint.cfg
      - training/zh/student.safetensors
      - corpus/zh/train.spacy
      - corpus/zh/dev.spacy
    outputs: [training/zh/model-best]

  - name: calibrate-zh
    help: "Fit the Chinese scores on dev"
    script:
      - >-
        python -m spacy_quore calibrate training/zh/model-best corpus/zh/dev.spacy
        training/zh/calibrated
    deps: [training/zh/model-best, corpus/zh/dev.spacy]
    outputs: [training/zh/calibrated]

  - name: bundle-zh
    help: "Replace the package's Chinese weights"
    script:
      - "python -m spacy_quore bundle training/zh/calibrated spacy_quore/weights/zh"
    deps: [training/zh/calibrated]
    outputs: [spacy_quore/weights/zh]

  - name: evaluate-zh
    help: "Score the Chinese bundle on the model-labelled test set and BenchIE"
    script:
      - >-
        python -m spacy_quore evaluate corpus/zh --lang zh --split test
        --output benchmarks/results/zh.json
    deps:
      - assets/manifest.tsv
      - spacy_quore/weights/zh
      - corpus/zh/test.spacy
      - corpus/zh/test-written.spacy
    outputs: [benchmarks/results/zh.json]

  - name: convert-paper
    help: "Write the paper's English corpora"
    script:
      - "python -m spacy_quore convert-paper corpus/paper"
    deps: [assets/manifest.tsv, assets/full]
    outputs:
      - corpus/paper/lsoie_wiki
      - corpus/paper/lsoie_sci
      - corpus/paper/openie4
      - corpus/paper/pretraining

  - name: convert-chinese
    help: "Write the paper's Chinese corpora"
    script:
      - "python -m spacy_quore convert-chinese corpus/paper"
    deps: [assets/manifest.tsv, assets/full, assets/model-labelled, assets/regression_inputs.txt]
    outputs: [corpus/paper/coer, corpus/paper/saoke]

  - name: add-negatives
    help: "Add argument pairs that have no relation, by the paper's Algorithm 1"
    script:
      - "python -m spacy_quore add-negatives corpus/paper/lsoie_wiki corpus/paper/lsoie_wiki_aug"
      - "python -m spacy_quore add-negatives corpus/paper/lsoie_sci corpus/paper/lsoie_sci_aug"
      - "python -m spacy_quore add-negatives corpus/paper/openie4 corpus/paper/openie4_aug"
      - "python -m spacy_quore add-negatives corpus/paper/pretraining corpus/paper/pretraining_aug"
      - "python -m spacy_quore add-negatives corpus/paper/coer corpus/paper/coer_aug --lang zh"
    deps:
      - corpus/paper/lsoie_wiki
      - corpus/paper/lsoie_sci
      - corpus/paper/openie4
      - corpus/paper/pretraining
      - corpus/paper/coer
    outputs:
      - corpus/paper/lsoie_wiki_aug
      - corpus/paper/lsoie_sci_aug
      - corpus/paper/openie4_aug
      - corpus/paper/pretraining_aug
      - corpus/paper/coer_aug

  # It has no outputs here, since it skips each finished experiment by itself.
  - name: experiment
    help: "Train and test the paper's models"
    script:
      - "python -m spacy_quore experiment --${vars.schedule} --gpu-id ${vars.gpu} ${vars.experiments}"
    deps: [configs/paper, corpus/paper]

  - name: report-experiments
    help: "Print the experiments beside the paper's figures, and keep them in benchmarks"
    script:
      - "python -m spacy_quore report-experiments"
    deps: [training/paper]

  - name: questions
    help: "Turn reading comprehension questions into tuples"
    script:
      - >-
        python -m spacy_quore questions assets/downloads/squad/new_wiki_v1.0.json
        assets/downloads/squad/dev-v1.1.json --parser ${vars.parser}
        --output corpus/questions.jsonl
    deps: [assets/downloads/squad]
    outputs: [corpus/questions.jsonl]

  - name: convert-implicit
    help: "Write the baseline's string tuples, and the partly labelled corpora"
    script:
      - "python -m spacy_quore convert-implicit corpus/questions.jsonl --output corpus"
    deps: [corpus/questions.jsonl, assets/manifest.tsv, assets/model-labelled]
    outputs: [corpus/questions-train.spacy, corpus/questions-dev.spacy, corpus/partial]

  - name: train-baseline
    help: "Train Beckerman and Christakis's LSTM"
    script:
      - >-
        python -m spacy train configs/en_implicit_seq2seq.cfg --output training/seq2seq
        --gpu-id ${vars.gpu}
        --paths.train corpus/questions-train.spacy --paths.dev corpus/questions-dev.spacy
    deps:
      - configs/en_implicit_seq2seq.cfg
      - corpus/questions-train.spacy
      - corpus/questions-dev.spacy
    outputs: [training/seq2seq/model-last]

  - name: evaluate-implicit
    help: "Score the bundle, the baseline and five released systems with the paper's matcher"
    script:
      - >-
        python -m spacy_quore evaluate-implicit --baseline training/seq2seq/model-last
        --vectors ${vars.vectors} --output benchmarks/results/implicit.json
        --plot benchmarks/results/implicit.png
    deps: [spacy_quore/weights/en, training/seq2seq/model-last]
    outputs: [benchmarks/results/implicit.json, benchmarks/results/implicit.png]
