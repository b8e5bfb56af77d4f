kind: earlier
from: minus
first_request: We are tidying up for the next release, and I will come to the options later. First, add Node 26 to the versions that CI tests on. {{evidence}}
says: Scripts that still pass `--net` will break once it is renamed, and I have accepted that.
