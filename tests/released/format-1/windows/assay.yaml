timezone: Europe/Prague
sources:
  drops: { type: files, path: . }
actions:
  told: { type: file, path: told.jsonl }
tasks:
  daily:
    source: drops
    table: days.csv
    key: [id]
    schedule: '0 2 * * *'
    window: { field: day, size: day }
    events: [{ do: told, when: [warned, failed, error, resolved, newViolations] }]
    rules:
      - { name: positive, kind: range, field: n, min: 0 }
      - { name: small, kind: range, field: n, max: 900 }
      - { name: usual, kind: anomaly, metric: sum, field: m }
      - { name: once, kind: unique, field: m }
      - { name: columns_stay, kind: schema }
