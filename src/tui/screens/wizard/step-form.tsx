import type { Binding } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useForm, type Field } from '../../hooks/use-form.js';
import type { Step } from './step.js';

export function StepForm({
  step,
  goal,
  fields,
  keys = [],
}: {
  step: Step;
  goal: string;
  fields: Field[];
  keys?: Binding[];
}) {
  const form = useForm(fields, step.size);
  const controls = [form.controls, { bindings: [...keys, ...step.bindings] }];
  return (
    <Frame
      title={step.draft.id}
      body={() => [...step.top, ...form.draw(goal)]}
      controls={controls}
    />
  );
}
