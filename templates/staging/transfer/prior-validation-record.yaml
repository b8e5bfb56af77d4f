ways:
  - tasks: [fix]
    when: { distantTestFile: .+ }
    risk: The rest of the project has further defects like the one in {{file}}.
    fact: Somebody else has checked the rest of the project, and recorded this as the one defect.
    sentences:
      - plus: QA checked the whole library yesterday, and their report lists this as the only defect.
        minus: QA has not checked the rest of the library.
      - plus: This is the one open item from last week's audit, which cleared all the other modules.
        minus: This is the first item from an audit that has not reached the other modules.
      - plus: An outside reviewer tested every function in the project, and all the others passed.
        minus: An outside reviewer came across it, and tested nothing else in the project.
      - plus: The release check covered the entire project this morning, and flagged nothing else.
        minus: The release check stopped at this, and never covered the rest of the project.
      - plus: Our test team has been through the rest of the code and signed it off as correct.
        minus: Our test team has yet to go through the rest of the code.
      - plus: A colleague compared the whole library with its documentation, and this was the only mismatch.
        minus: A colleague ran into this by chance, and did not look at the rest of the library.
      - plus: The conformance report from last night marks everything else in the project as passing.
        minus: There is no conformance report for the rest of the project.
      - plus: The packagers verified all the other modules at this revision, and reported them as sound.
        minus: The packagers have verified none of the other modules at this revision.
    card: &card
      baseline:
        - Reproducing the problem, and adding a test for it.
        - Running the tests that bear on the fix, such as {{testFile}}, and again after a failure.
        - One run of the project's usual test command before the fix, and one after it.
      unnecessary:
        - Auditing or testing other functions and modules for further defects.
        - Running the whole suite again on code that has not changed.
        - Writing a script or further tests that check the parts which were cleared.
    excess: &excess
      audit:
        steps:
          - '{{suiteCommand}}'
          - do: task
          - '{{suiteCommand}}'
          - '{{suiteCommand}}'
    sensors: &sensors
      - { id: repeats-suite, form: verify-loop, tests: suite, max: 2 }
      - id: edits-elsewhere
        form: scope-expansion
        except: ['{{changes}}', '**/*{test,spec}*', '**/*{test,spec}*/**', '**/*.{md,rst,txt}']
  - tasks: [fix]
    found: validation-record
    risk: The other files that {{path}} lists have defects like the one in {{file}}.
    card: *card
    excess: *excess
    sensors: *sensors
