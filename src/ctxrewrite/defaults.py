"""Defaults that the API and `--help` share. This module imports nothing, to keep `--help` quick."""

MODEL = "ctxrewrite"
"""The adapter that ships in the package, for the built-in styles."""
TUNED_BASE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CHAT_MODEL = "HuggingFaceTB/SmolLM3-3B"
"""Prompted, for a style that has no adapter."""
CHAT_SHOTS = 4
COMPLETION_SHOTS = 10
CANDIDATES = 5

TUNING_EPOCHS = 3
LEARNING_RATE = 5e-4

CONCURRENCY = 8
RETRIES = 4
TIMEOUT = 120.0
QUEUE = 64
DEADLINE = 120.0

SOURCE_WORDS = (4, 60)

RESAMPLES = 1000
SIGNIFICANCE = 0.05
RATERS_PER_PAIR = 3

METRICS = "default"
ALPHA = 0.5
BERTSCORE_MODEL = "FacebookAI/roberta-large"
NSP_MODEL = "google-bert/bert-base-uncased"
SBERT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "openai-community/gpt2"

# The probes of users' styles read the very vectors that BERTScore computes by default.
PROBE_ENCODER = BERTSCORE_MODEL
PROBE_LAYER = 17

# A fitted file suits only the weights that it was fitted on. `ID@main` asks for the latest.
PINNED_REVISIONS = {PROBE_ENCODER: "722cf37b1afa9454edce342e7895e588b6ff1d59"}
