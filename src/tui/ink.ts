// Loads Ink for the rest of the studio. If Ink sees a CI variable as it loads, it draws nothing until
// it exits. The studio opens only on a real terminal, so the variables are hidden meanwhile.
const environment = { ...process.env };
delete process.env.CI;
delete process.env.CONTINUOUS_INTEGRATION;
export const { Box, Text, render, useInput, useStdout } = await import('ink');
Object.assign(process.env, environment);
