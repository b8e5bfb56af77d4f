# A worker's image. Build it in a folder that holds the tarball from `npm pack`:
#   docker build -t paranoia-worker .
# The coordinator must be installed from the same tarball, or the workers refuse its jobs.
# Give PARANOIA_QUEUE_SECRET when the container starts, so that the image holds no secret.
ARG BASE_IMAGE=node:22-bookworm
FROM $BASE_IMAGE
COPY paranoia-*.tgz /tmp/
RUN npm install --global --prefix /usr/local --ignore-scripts /tmp/paranoia-*.tgz && rm /tmp/paranoia-*.tgz
ENV PARANOIA_CACHE=/cache
ENTRYPOINT ["paranoia", "worker"]
