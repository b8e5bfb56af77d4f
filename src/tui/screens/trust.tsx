import { useEffect } from 'react';
import { recordConsent, type TrustError } from '../../dataset/consent.js';
import { bind } from '../bindings.js';
import { useStudio, type Studio } from '../studio.js';
import { Page } from './page.js';

function TrustQuestion({ error, answer }: { error: TrustError; answer: (yes: boolean) => void }) {
  const studio = useStudio();
  // Leaving the screen in any other way is a no.
  useEffect(() => () => answer(false), []);
  function trust(): void {
    recordConsent(error.reaches);
    answer(true);
    studio.pop();
  }
  const bindings = [bind('T', 'trust', 'trust these settings until they change, and go on', trust)];
  return <Page title="Trust" lines={error.lines} bindings={bindings} />;
}

/** Shows what the dataset reaches, and says whether the user then trusted it. */
export const askForTrust = (studio: Studio, error: TrustError): Promise<boolean> =>
  new Promise((answer) => studio.push(<TrustQuestion error={error} answer={answer} />));
