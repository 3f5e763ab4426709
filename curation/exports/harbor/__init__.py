"""A release's rows as Harbor tasks. See docs/evaluating/harbor.md."""
