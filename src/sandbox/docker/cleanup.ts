import type Docker from 'dockerode';
import {
  describeProcess,
  getProcessState,
  type ProcessIdentity,
} from '../../platform/process-identity.js';
import { imageLabel, namespaceLabel, ownerLabel, statusOf } from './engine.js';

/** Whether the removal was ours: what is already gone, going or in use is left to itself. */
const removed = (removal: Promise<unknown>): Promise<boolean> =>
  removal.then(
    () => true,
    (error: unknown) => {
      if (statusOf(error) === 404 || statusOf(error) === 409) return false;
      throw error;
    },
  );

async function ownedContainers(docker: Docker): Promise<{ id: string; owner: ProcessIdentity }[]> {
  const containers = await docker.listContainers({ all: true, filters: { label: [ownerLabel] } });
  return containers.flatMap(({ Id, Labels }) => {
    const [, host, pid] = /^(.*):(\d+)$/.exec(Labels[ownerLabel] ?? '') ?? [];
    const namespace = Number(Labels[namespaceLabel]) || undefined;
    return pid ? { id: Id, owner: { host, pid: Number(pid), namespace } } : [];
  });
}

/** The runners that have a container on the engine, and are not known to have ended. */
export async function containerOwners(docker: Docker): Promise<string[]> {
  const owners = (await ownedContainers(docker)).map(({ owner }) => owner);
  return [
    ...new Set(owners.filter((each) => getProcessState(each) !== 'ended').map(describeProcess)),
  ];
}

/** Removes the containers whose runner on this machine is gone, or with `all` every one of ours. */
export async function sweepContainers(docker: Docker, all = false): Promise<number> {
  let count = 0;
  for (const { id, owner } of await ownedContainers(docker)) {
    if (!all && getProcessState(owner) !== 'ended') continue;
    if (await removed(docker.getContainer(id).remove({ force: true, v: true }))) count++;
  }
  return count;
}

/** Removes one thing, and says whether it did. */
type Removal = () => Promise<boolean>;

/** Goes by the tag too, since an image that a user built on one of ours inherits the label. */
export async function imageRemovals(docker: Docker): Promise<Removal[]> {
  const images = await docker.listImages({ filters: { label: [imageLabel] } });
  return images
    .flatMap(({ RepoTags }) => RepoTags ?? [])
    .filter((tag) => /^paranoia-(base|recipe):[0-9a-f]{32}$/.test(tag))
    .sort()
    .map((tag) => () => removed(docker.getImage(tag).remove()));
}

/** The volumes that hold agents' programs. */
export async function volumeRemovals(docker: Docker): Promise<Removal[]> {
  const { Volumes } = await docker.listVolumes({ filters: { label: [imageLabel] } });
  return Volumes.map(
    ({ Name }) =>
      () =>
        removed(docker.getVolume(Name).remove()),
  );
}
