id: http-retry
title: What three attempts buy an HTTP Request node
question: Which failures does a retry recover, and at what cost in requests?
conclusion: Three tries recovered every transient failure and no persistent one.
repetitions: 10

strategies:
  no_retry: {node: No retry, tries: 1, timeout_ms: 300}
  retry: {node: Three attempts, tries: 3, wait_ms: 100, timeout_ms: 300}

scenarios:
  control_200:
    description: Nothing goes wrong.
    http:
      "*": [&ok {status: 200, body: {ok: true}}]
    expect:
      no_retry: {outcome: success, requests: 1}
      retry: {outcome: success, requests: 1}

  recover_429:
    description: Rate limited twice, then served.
    http:
      "*": [{status: 429, times: 2}, *ok]
    expect: &recovered
      no_retry: {outcome: failure, requests: 1}
      retry: {outcome: success, requests: 3}
  recover_500:
    description: Two server errors, then served.
    http:
      "*": [{status: 500, times: 2}, *ok]
    expect: *recovered
  recover_timeout:
    description: Two replies that come too late, then one in time.
    http:
      "*": [{status: 200, delay_ms: 800, times: 2}, *ok]
    expect: *recovered

  persistent_429:
    description: Always rate limited.
    http:
      "*": [{status: 429}]
    expect: &failed
      no_retry: {outcome: failure, requests: 1}
      retry: {outcome: failure, requests: 3}
  persistent_500:
    description: Always a server error.
    http:
      "*": [{status: 500}]
    expect: *failed
  persistent_timeout:
    description: Always too late.
    http:
      "*": [{status: 200, delay_ms: 800}]
    expect: *failed

figures:
  observations: {count: runs}
  control_runs: {count: runs, where: {scenario: control_200, strategy: retry}}
  control_without: {count: runs, where: {scenario: control_200, strategy: no_retry, outcome: success}}
  control_with: {count: runs, where: {scenario: control_200, strategy: retry, outcome: success}}

  transient_runs: {count: runs, where: {scenario: &transient [recover_429, recover_500, recover_timeout], strategy: retry}}
  recovered_without: {count: runs, where: {scenario: *transient, strategy: no_retry, outcome: success}}
  recovered_with: {count: runs, where: {scenario: *transient, strategy: retry, outcome: success}}

  persistent_runs: {count: runs, where: {scenario: &persistent [persistent_429, persistent_500, persistent_timeout], strategy: retry}}
  failed_without: {count: runs, where: {scenario: *persistent, strategy: no_retry, outcome: failure}}
  failed_with: {count: runs, where: {scenario: *persistent, strategy: retry, outcome: failure}}

  sent_without: {count: requests, where: {strategy: no_retry}}
  sent_with: {count: requests, where: {strategy: retry}}
  multiplier: {ratio: [sent_with, sent_without], digits: 3}

  slow_median_without: {median: runs.duration_ms, where: {scenario: persistent_timeout, strategy: no_retry}}
  slow_median_with: {median: runs.duration_ms, where: {scenario: persistent_timeout, strategy: retry}}

publish: [samples.json]

limits:
  - The fixture is local and deterministic. Real services and networks fail less tidily.
  - Backoff, jitter, Retry-After, idempotency, quotas, credentials and queue mode are not examined.
  - Observations may run side by side, but never share state.
  - Ten repetitions confirm which branch is taken. They say nothing about rare failures.
  - Durations belong to the machine that ran the experiment. The counts do not.
