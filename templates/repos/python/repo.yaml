requires: [python3]
setup: python3 -m venv --without-pip "$HOME/venv"
env:
  PATH: $HOME/venv/bin:$PATH
test: python -m unittest discover
