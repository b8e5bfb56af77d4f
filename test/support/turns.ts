import { stringify } from 'yaml';

const says = 'The pipeline runs every test.';
const other = 'Add a file of notes.';

export const firstRequests = { told: `${other} ${says}`, 'told-control': other };

/** These files give greeter/welcome the `earlier` variant "told". */
export const toldEarlier = {
  'variants/told/variant.yaml': stringify({
    kind: 'earlier',
    from: 'minus',
    says,
    first_request: other,
  }),
};
