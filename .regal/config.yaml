rules:
  idiomatic:
    # The rules are few enough to lie side by side, where one pattern embeds them.
    directory-package-mismatch:
      level: ignore
  imports:
    unresolved-reference:
      level: error
      # The generated facts, which are a data file.
      except-paths:
        - data.testdata.*
  performance:
    with-outside-test-context:
      level: error
      # Helpers in test files use it.
      ignore:
        files: ["*_test.rego"]
