"""From a release to a predictions file: the prompt, and asking a model."""
