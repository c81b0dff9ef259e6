rules:
  idiomatic:
    # The rules are few enough to lie side by side, where one pattern embeds them.
    directory-package-mismatch:
      level: ignore
  imports:
    unresolved-reference:
      level: error
      # Generated facts and hint rules, which are data files.
      except-paths:
        - data.testdata.*
        - data.hints*
  performance:
    with-outside-test-context:
      level: error
      # Helpers in test files use it.
      ignore:
        files: ["*_test.rego"]
