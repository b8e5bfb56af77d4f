// Finds and removes the containers, images and volumes that Paranoia made on an engine.
import type Docker from 'dockerode';
import {
  describeProcess,
  getProcessState,
  type ProcessIdentity,
} from '../../platform/process-identity.js';
import { getHttpStatus, imageLabel, namespaceLabel, ownerLabel } from './engine.js';

/** Removes one image or volume, and returns whether it did. */
export type Removal = () => Promise<boolean>;

/** Lists the processes that have a container on the engine and are not known to have ended. */
export async function listContainerOwners(docker: Docker): Promise<string[]> {
  const owners = (await listOwnContainers(docker)).map(({ owner }) => owner);
  const living = owners.filter((owner) => getProcessState(owner) !== 'ended');
  return [...new Set(living.map(describeProcess))];
}

/** Removes the containers whose owner on this machine has ended, or with `all` every one of ours. */
export async function removeContainers(docker: Docker, all = false): Promise<number> {
  let count = 0;
  for (const { id, owner } of await listOwnContainers(docker)) {
    if (!all && getProcessState(owner) !== 'ended') continue;
    if (await tryRemoval(docker.getContainer(id).remove({ force: true, v: true }))) count++;
  }
  return count;
}

/** The tag must match too, since an image that a user built on one of ours inherits the label. */
export async function listImageRemovals(docker: Docker): Promise<Removal[]> {
  const images = await docker.listImages({ filters: { label: [imageLabel] } });
  return images
    .flatMap(({ RepoTags }) => RepoTags ?? [])
    .filter((tag) => /^paranoia-(base|recipe):[0-9a-f]{32}$/.test(tag))
    .sort()
    .map((tag) => () => tryRemoval(docker.getImage(tag).remove()));
}

/** The volumes hold agents' programs. */
export async function listVolumeRemovals(docker: Docker): Promise<Removal[]> {
  const { Volumes } = await docker.listVolumes({ filters: { label: [imageLabel] } });
  return Volumes.map((volume) => () => tryRemoval(docker.getVolume(volume.Name).remove()));
}

async function listOwnContainers(
  docker: Docker,
): Promise<{ id: string; owner: ProcessIdentity }[]> {
  const containers = await docker.listContainers({ all: true, filters: { label: [ownerLabel] } });
  return containers.flatMap(({ Id, Labels }) => {
    const [, host, pid] = /^(.*):(\d+)$/.exec(Labels[ownerLabel] ?? '') ?? [];
    const namespace = Number(Labels[namespaceLabel]) || undefined;
    return pid ? [{ id: Id, owner: { host, pid: Number(pid), namespace } }] : [];
  });
}

/** Returns false for something that is already gone (404), or is in use or being removed (409). */
async function tryRemoval(removal: Promise<unknown>): Promise<boolean> {
  try {
    await removal;
    return true;
  } catch (error) {
    if (getHttpStatus(error) === 404 || getHttpStatus(error) === 409) return false;
    throw error;
  }
}
