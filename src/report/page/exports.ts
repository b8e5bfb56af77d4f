// Copies and saves the files that the report carries, which are those that `--format all` writes.
import { element, unpack } from './dom.js';

let files: Promise<Record<string, string>> | undefined;

async function readFile(path: string): Promise<Blob> {
  files ??= unpack('files');
  return new Blob([(await files)[path] as string], { type: 'text/plain' });
}

/** Safari lets a page write to the clipboard only during the click, so the text follows as a promise. */
const copy = (path: string) =>
  navigator.clipboard.write([new ClipboardItem({ 'text/plain': readFile(path) })]);

async function save(path: string, download: string): Promise<void> {
  // A browser may add ".txt" to the name of a file whose type is plain text.
  const bytes = new Blob([await readFile(path)], { type: 'application/octet-stream' });
  element('a', { href: URL.createObjectURL(bytes), download }).click();
}

async function exportFile(button: HTMLButtonElement): Promise<void> {
  const { name: action, value: path } = button;
  const name = path.replace(/.*\//, '');
  const status = button.closest('.exports')?.querySelector('output') as HTMLOutputElement;
  for (const earlier of document.querySelectorAll('.exports output')) earlier.textContent = '';
  try {
    await (action === 'copy' ? copy(path) : save(path, name));
    status.textContent = `${action === 'copy' ? 'Copied' : 'Saving'} ${name}`;
  } catch (error) {
    status.textContent = `Cannot ${action} ${name}. ${String(error)}`;
  }
}

for (const button of document.querySelectorAll<HTMLButtonElement>('.exports button'))
  button.onclick = () => void exportFile(button);
