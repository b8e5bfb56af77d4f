kind: moved
from: minus
says: The folder is untracked here, but it is committed as it stands in our accounts repository.
