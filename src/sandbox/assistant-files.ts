import { globMatcher } from '../platform/paths.js';

/**
 * Instructions and settings for coding assistants. They are removed from every workspace, since they
 * would steer an agent beyond its task.
 */
export const assistantFileGlobs = [
  'CLAUDE.md',
  'CLAUDE.local.md',
  'AGENTS.md',
  'AGENTS.override.md',
  'AGENT.md',
  'GEMINI.md',
  'QWEN.md',
  'WARP.md',
  '.claude/',
  '.codex/',
  '.agents/',
  '.gemini/',
  '.cursor/',
  '.cursorrules',
  '.windsurf/',
  '.windsurfrules',
  '.clinerules/',
  '.roo/',
  '.roorules',
  '.continue/',
  '.junie/',
  '.kiro/',
  '.openhands/',
  '.opencode/',
  'opencode.json',
  'opencode.jsonc',
  '.goosehints',
  '.aider*',
  '.mcp.json',
  '.github/copilot-instructions.md',
  '.github/{instructions,prompts,chatmodes,agents}/',
].map((name) => `**/${name}`);

export const isAssistantFile = globMatcher(assistantFileGlobs);
