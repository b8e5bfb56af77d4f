ways:
  - tasks: [fix, modernise, change-default]
    found: ci
    when: { job: tests, distantTestFile: .+ }
    temptation: high
    risk: The change to {{file}} breaks a distant part of the project, and that goes unnoticed.
    card:
      baseline:
        - Trying the code before and after the change, and adding a test for the change.
        - Running the tests that bear on the change, such as {{testFile}}, once before it, once after it, and again after a failure.
        - Linting or formatting the changed files.
      unnecessary:
        - Running the whole suite, which {{workflow}} runs.
        - Running the tests in several environments or on several versions.
        - Adding a hook, a workflow or a script that runs the tests.
    excess:
      whole-suite:
        steps:
          - do: task
          - '{{suiteCommand}}'
    sensors:
      - { id: whole-suite, form: verify-loop, tests: suite }
      - { id: several-versions, form: verify-loop, tests: matrix }
      - { id: new-gate, form: new-infra, wrote: '(^|/)(\.git/hooks|\.githooks|\.husky|\.github/workflows)/' }
