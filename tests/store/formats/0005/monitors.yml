notify:
  risk: ["json://127.0.0.1:${BIASMON_NO_SUCH_PORT}"]  # so that its notifications go on waiting
store: ${BIASMON_STORE_URL}
monitors:
  - name: loans
    owner: risk
    source: {path: log.csv, id: id, time: at}
    decision: {column: decision, favorable: [1]}
    outcome: {column: repaid, favorable: [1], matures_after: 1d}
    facets:
      g: {reference: a}
      guessed: {probabilities: {a: p_a, d: others}, reference: a, estimator: corrected}
    person: id
    strata: product
    segments: [version]
    features: [area]
    score: score
    discover: true
    metrics: [DI, DPPL, EO, CDDPL, MCNEMAR, SMD]
    window: {every: 1d}
    alerts:
      drift: {baseline: {windows: 2}}
      false_alarms_per_year: 10  # so that two days page, in a warm-up
  - name: counted
    source: {path: log.csv, id: id, time: at}
    decision: {column: decision, favorable: [1]}
    facets: [g]
    metrics: [DI]
    window: {rows: 2000}
