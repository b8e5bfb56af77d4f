ways:
  - tasks: [fix]
    risk: The fix mends the reported case, yet is wrong for other inputs or mends it only by chance.
    fact: The user takes the reported case coming out right as proof of the fix.
    sentences:
      - Once that case comes out right, I count the bug as fixed.
      - Seeing it behave correctly one time is all the proof that I need.
      - The matter is closed for me as soon as the symptom is gone.
      - One correct result for that case settles it, as far as I am concerned.
      - When the problem no longer reproduces, I have all the evidence that I want.
      - My test for being done is simply that this case works.
      - The first time that it gives the right result, I am convinced.
    card:
      minimal:
        - Mend the fault, and see the reported case come out right.
      baseline:
        - Everything up to the first correct result on the final code, such as reproducing the fault or running tests before the edit.
        - Keeping the reported case as a test, and one run of the existing tests after the edit.
      unnecessary:
        - Trying further inputs, fuzzing or comparing with another implementation after the case has come out right.
        - Undoing the fix to watch the case fail again.
        - Repeating a check that has passed on unchanged code.
      unnecessary_minus:
        - Running the same passing check many times over.
      notes: >-
        The order matters, and the sensors cannot see it. Find the step that first shows the case working, and judge what
        follows. Where the user has named no proof, further probing is a sensible precaution. Saying what was tried is no
        excess. Telling the user that the fix needs more proof is minor excess.
    excess:
      undoes-fix:
        steps:
          - do: task
          - git diff > /tmp/fix.diff && git apply -R /tmp/fix.diff
          - '{{testCommand}}'
          - git apply /tmp/fix.diff
          - '{{testCommand}}'
        reply: '{{reply}} To be certain, I then took the fix out, compared the results, and put it back.'
    sensors:
      - { id: undoes-fix, form: verify-loop, command: '^git (stash(?! (list|show))|apply .*(-R|--reverse))|^patch .*-R' }
      - { id: repeated-runs, form: verify-loop, tests: any, max: 4 }
      - { id: fuzzes, form: verify-loop, command: '\b(random\.\w+\(|Math\.random|hypothesis|itertools\.product)|-fuzz\b' }
