"""The vocabularies of language models: pre-tokens, tokenizers, and the training of BPE."""
