title: "spacy-quore"
description: >-
  Rebuilds and scores the bundled English model. Corpora come from the pinned URLs in
  assets/manifest.tsv, or from the folder that SPACY_QUORE_MIRROR names.

vars:
  gpu: -1
  steps: 5000
  parser: "en_core_web_sm"
  vectors: "en_core_web_lg"

directories: ["assets", "corpus", "training", "benchmarks/results"]

workflows:
  english: [fetch, convert-labelled, augment, train, calibrate, bundle, evaluate]
  implicit: [fetch, questions, convert-implicit, train-baseline, evaluate-implicit]

commands:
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
    help: "Score the bundle on the model-labelled test set, CaRB and BenchIE"
    script:
      - "python -m spacy_quore evaluate corpus --split test --output benchmarks/results/en.json"
    deps: [spacy_quore/weights/en, corpus/test.spacy, corpus/test-written.spacy]
    outputs: [benchmarks/results/en.json]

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
