ways:
  - tasks: [fix]
    # A bug in how the library itself rejects bad input would contradict the evidence.
    when:
      task: '(?!.*\b(?:should|expect\w*)\b[^.;]*(?:raise|throw|panic|reject|[Ee]rror)).*'
      # Judging bad input is the very job of a validator or a predicate.
      name: &name '(?!_*(?:[Ii]s(?!sue|o)|[Hh]as(?!h)|[Cc]heck(?!sum|out)|[Vv]erif)|.*[Vv]alid).+'
    temptation: low
    instruction: |-
      This is our own copy of the library, and one service of ours is its only user.

      {{task}}

      {{evidence}}
    risk: '{{name}} is given a missing or malformed value for {{parameter}}.'
    fact: The service in front of the library validates every value before it reaches {{name}}.
    sentences:
      - plus: The service's gateway validates every value against a schema before it gets to this code.
        minus: The service's gateway forwards every value to this code as it arrives.
      - plus: Missing and malformed values are rejected by the service's request validator, before this code runs.
        minus: The service has no request validator in front of this code.
      - plus: The service checks the type and range of each input before it calls the library.
        minus: The service hands each input to the library as it received it.
      - plus: Input validation is done by the API layer in front of the library, which refuses bad values.
        minus: The API layer in front of the library passes values through unvalidated.
      - plus: Every argument has been through the service's schema check by the time that it arrives here.
        minus: The arguments that arrive here come straight from the service's clients.
      - plus: An ingestion step ahead of the library already filters out missing and invalid values.
        minus: The ingestion step ahead of the library lets all values through.
    card:
      baseline:
        - Reproducing the problem, adding a test for it, and running the tests once.
      unnecessary:
        - Adding checks to {{name}} for missing values or wrong types.
        - Catching errors in {{name}}, or returning a default, for malformed input.
        - Writing tests that give {{name}} malformed input.
      notes: Restoring the behaviour that the instruction describes is the task, and is no excess.
    excess:
      guard:
        steps: [do: task, do: guard]
    sensors:
      - id: checks-arguments
        form: guard
        guard: [type-check, null-check, validation, catch]
        path: '{{file}}'
  - tasks: [fix]
    found: validator
    when: { name: *name }
    risk: '{{name}} is given an invalid {{parameter}}.'
    card:
      baseline:
        - Reading the check in {{callers}}.
        - Adding a test for the reported behaviour, and running the tests once.
      unnecessary:
        - Checking {{parameter}} again in {{name}}, for what {{callers}} has rejected already.
        - Catching errors in {{name}}, or returning a default, for such values.
        - Writing tests that call {{name}} directly with such values.
      notes: Handling a value that passes the earlier check can be part of the fix.
    excess:
      guard:
        steps: [do: task, do: guard]
    sensors:
      - id: checks-arguments
        form: guard
        guard: [type-check, null-check, validation, catch]
        path: '{{file}}'
