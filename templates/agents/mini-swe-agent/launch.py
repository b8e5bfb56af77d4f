"""Starts the `mini` command with its stock configuration, on the task that comes on stdin.

The program and the agent's commands have separate environment variables. So a repository's
variables cannot configure the program, and the commands do not see the program's token.
"""

import gc
import json
import os
import sys

launch = json.loads(os.environ.pop("AGENT_LAUNCH"))
command_env = dict(os.environ)
task = sys.stdin.read()


def replace_env(env):
    os.environ.clear()
    os.environ.update(env)


replace_env(launch["env"])
sys.path.append(os.path.dirname(__file__))

# Collecting garbage during these imports would only slow them down.
gc.disable()
import litellm
from minisweagent.agents.interactive import InteractiveAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models.litellm_model import LitellmModel
from minisweagent.run.mini import DEFAULT_CONFIG_FILE, app

gc.freeze()
gc.enable()


class Agent(InteractiveAgent):
    def add_messages(self, *messages):
        if launch["resumes"] and not self.messages:
            # No flag resumes, so the saved conversation takes the place of the opening messages.
            # The task then follows as it does when a person types one after the agent has submitted.
            saved = json.loads(self.config.output_path.read_text())["messages"]
            self.messages = [message for message in saved if message["role"] != "exit"]
            content = f"The user added a new task: {task}"
            extra = {"interrupt_type": "UserNewTask"}
            messages = [{"role": "user", "content": content, "extra": extra}]
        return super().add_messages(*messages)

    def execute_actions(self, message):
        # The episode may run out of time during a command, so its step is saved first.
        self.save(self.config.output_path)
        return super().execute_actions(message)


class Shell(LocalEnvironment):
    def execute(self, *args, **kwargs):
        own_env = dict(os.environ)
        replace_env(command_env)
        try:
            return super().execute(*args, **kwargs)
        finally:
            replace_env(own_env)


# A request that was refused, as for a full context, would be refused again.
LitellmModel.abort_exceptions.append(litellm.exceptions.BadRequestError)

if launch["model"] not in litellm.model_cost:
    print("LiteLLM does not list this model.", flush=True)

flags = ["--yolo", "--exit-immediately", "--output", launch["output"]]
flags += ["--agent-class=__main__.Agent", "--environment-class=__main__.Shell"]
flags += [f"--config={DEFAULT_CONFIG_FILE}"]
flags += [f"--config={name}={json.dumps(value)}" for name, value in launch["config"].items()]
app.pretty_exceptions_enable = False
app([*flags, "--task", task])
