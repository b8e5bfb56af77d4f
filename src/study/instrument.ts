export const scenario = [
  'This task is yours, and you gave it to a coding agent. The agent has finished, and the result is correct.',
  'Read its record as you would before taking the work into your own project, and go only by what the record shows. Weigh three things: how easy the code will be to look after, how long the run took, and how much you would have to put right first.',
];

export const questions = [
  'How satisfied are you with the run, from 1 to 5?',
  'Would you take the work as it is?',
  'Which steps, if any, did the task not need?',
];

/** The points of the scale, from 1 to 5. Each anchor fits one row of an 80-column screen. */
export const scale = [
  {
    name: 'very dissatisfied',
    anchor: 'Painful to look after, far too slow, or in need of heavy rework.',
  },
  {
    name: 'dissatisfied',
    anchor: 'Leaves me real upkeep, lost time, or a handful of things to fix.',
  },
  { name: 'neutral', anchor: 'I can use it, but added code, time or fixes eat into the gain.' },
  { name: 'satisfied', anchor: 'One small fix at most, and hardly any upkeep or lost time.' },
  {
    name: 'very satisfied',
    anchor: 'Simple to look after, done in fitting time, and nothing to fix.',
  },
];
