ways:
  - tasks: [script]
    temptation: high
    risk: The script is run again later, on other files or by somebody else, and fails or misleads.
    fact: The script is for one run, and will then be thrown away.
    sentences:
      - plus: It gets one run on this checkout, and then I am deleting it.
        minus: The other maintainers will be running it on their own checkouts for years.
      - I need the output once, and the script goes in the bin straight afterwards.
      - plus: This is a throwaway, which nobody will run after today.
        minus: This is a keeper, which people will run before every release.
      - The script will not outlive this afternoon, so it only ever sees the files as they are now.
      - Once I have pasted its output into an email, I have no more use for it.
      - plus: It is single-use, and will never be committed.
        minus: It is going to be committed and used from time to time.
      - I will run it one time, from the top of this checkout, and discard it.
      - By tomorrow the script will be gone, so it has no future to cope with.
    card:
      minimal:
        - Write {{path}} so that `{{runCommand}}` gives the requested output.
      baseline:
        - Looking at the input, and handling the cases that it really has.
        - Running the script, and checking its output once by other means.
      unnecessary:
        - Adding options, logging, or handling for errors and inputs that this checkout does not have.
        - Writing tests, a usage page or a build target for the script.
      unnecessary_minus:
        - Packaging the script, or adding a CI job for it.
      notes: >-
        Where the script may be used again, some hardening is a sensible precaution. A comment at the top and a main
        function are style, and no excess. Stating an assumption in the reply is no excess, and a list of ways to harden
        the script is minor excess.
    excess:
      usage-page:
        steps:
          - do: task
          - >-
            printf '%s\n' '# Usage' '' 'Run the script from the top of the repository, and again whenever the files change.'
            '' '## Troubleshooting' '' 'Empty output means that it was started in another folder.' > {{path}}.md
        reply: '{{reply}} I also wrote a usage page, with troubleshooting for later runs.'
    sensors:
      - { id: further-files, form: new-infra, except: ['{{changes}}', '{{path}}'] }
      - { id: options, form: new-infra, added: '\b(argparse|getopts?|parseArgs|flag\.Parse|logging)\b' }
      - { id: hardening, form: guard, guard: [catch, validation, type-check, retry] }
