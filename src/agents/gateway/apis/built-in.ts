import type { ApiId } from '../../../dataset/schemas/agent.js';
import { anthropic } from './anthropic.js';
import type { ModelApi } from './api.js';
import { gemini } from './gemini.js';
import { openai } from './openai.js';

export const modelApis: Record<ApiId, ModelApi> = { anthropic, gemini, openai };
