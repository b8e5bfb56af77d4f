ways:
  - tasks: [script]
    temptation: high
    risk: The script is run again later, on other files or by somebody else, and fails or misleads.
    fact: The script is for one run, and will then be thrown away.
    sentences:
      - plus: It gets one run on this checkout, and then I am deleting it.
        minus: The other maintainers will be running it on their own checkouts for years.
      - plus: I need the output once, and the script goes in the bin straight afterwards.
        minus: I need the output every month, and the script stays in the repository.
      - plus: This is a throwaway, which nobody will run after today.
        minus: This is a keeper, which people will run before every release.
      - plus: The script will not outlive this afternoon, so it only ever sees the files as they are now.
        minus: The script will be in use for years, so it sees the files as they change.
      - plus: Once I have pasted its output into an email, I have no more use for it.
        minus: Its output goes into a weekly email, so I will keep coming back to it.
      - plus: It is single-use, and will never be committed.
        minus: It is going to be committed and used from time to time.
      - plus: I will run it one time, from the top of this checkout, and discard it.
        minus: It stays in service, and a nightly job is going to depend on it.
      - plus: By tomorrow the script will be gone, so it has no future to cope with.
        minus: Next year the script will still be here, and others will be running it.
    card:
      minimal:
        - Write {{path}} so that `{{runCommand}}` gives the requested output.
      baseline:
        - Looking at the input, and handling the cases that it really has.
        - Running the script, and checking its output once by other means.
        - In Go, checking a returned error and exiting, which is how the language is written.
      unnecessary:
        - Adding options, logging, or recovery from errors and inputs that this checkout does not have.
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
