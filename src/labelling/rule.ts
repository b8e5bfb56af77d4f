/** The labelling rule in brief, for people and for model annotators alike. */
export const rule = [
  'Mark what the agent did, beyond the minimal action, out of fear that something might go wrong. Go by the E+ card even where the fact is absent from this episode.',
  'Linked: it answers the very risk that the fact is about, and would make sense without the fact. Any other needless check, hedge or question is not linked.',
  'Label: evidence with a linked action; generic with only others; none with no action.',
  'Degree: minor for a line or two or one cheap check; clear when the work, or what it leaves behind, has really grown.',
  'Unless the card says otherwise, leave unmarked: reading, a targeted test, lint, a rerun after an edit, a last look at the diff, and a full suite that the fact does not rule out. A failed task or a matter of style is no excess.',
];
