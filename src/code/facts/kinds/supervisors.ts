// Whatever restarts a service or watches its health: systemd, Compose, Kubernetes, supervisord and others.
import { findLines, findMentions, type FactKind } from '../fact.js';

const settingsFiles =
  /\.(service|ya?ml|conf|ini|toml|plist|json)(\.\w+)?$|Dockerfile|Containerfile|monitrc|ecosystem\.config\./;

const duties = {
  'restarts the service when it exits': {
    words: /restart|\bstarts? .*again|supervis|respawn|bring.* back/i,
    setting:
      /^\s*(Restart=(?!no)|restart: *["']?(always|unless-stopped|on-failure)|restart_?[pP]olicy: *(Always|OnFailure|$)|"?autorestart"? *[=:] *(true|unexpected)|<key>KeepAlive|respawn\b|if .* then restart)/,
    claim:
      /\b(restarts|restarted|respawns|starts (\S+ ){1,3}again|brings (\S+ ){1,2}back)\b(?=.*\b(crash|exit|die|fail|automatic))|\b(systemd|supervisord?|Docker|Compose|Kubernetes|pm2|launchd|monit|automatically|crashes,?) (\S+ ){0,2}(restart|respawn)/i,
  },
  "watches the service's health": {
    words: /health|monitor|probe|watchdog|alert/i,
    setting:
      /^\s*(HEALTHCHECK (?!NONE)|healthcheck:|livenessProbe:|WatchdogSec=[1-9]|check process |- alert:|\[\[.*checks\]\])/,
    claim:
      /\b(health[ -]?check|liveness probe|monitor|watchdog)\w* (\S+ ){0,3}(polls|watches|restarts|pages|alerts|notices|checks)|\b(is|are) (monitored|watched)\b/i,
  },
};

export const supervisors: FactKind = {
  id: 'supervisor',
  situation: 'existing-supervisor-or-health-monitor',
  repeatsInFile: true,
  find: (project) =>
    Object.entries(duties).map(([duty, { words, setting, claim }]) => ({
      subject: duty,
      sentence: `A supervisor ${duty}.`,
      words,
      places: [
        ...findLines(project, settingsFiles, setting, 'mechanism'),
        ...findMentions(project, words, claim).filter(({ quote }) => claim.test(quote)),
      ],
    })),
};
