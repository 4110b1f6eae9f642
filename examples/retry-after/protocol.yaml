id: retry-after
title: Does a retry wait as long as the server asks?
question: Is Retry-After honoured, and if not, does a Wait node put that right?
conclusion: Retry On Fail ignored Retry-After. A loop through a Wait node honoured it.
repetitions: 3

strategies:
  built_in:
    description: Retry On Fail.
    workflow: workflow.built-in.json
    node: Request
    tries: 3
    wait_ms: 100
  wait_node:
    description: A loop that reads the header and waits, for up to three requests.

scenarios:
  limited_once:
    description: Told once to come back in two seconds, then served.
    http:
      "*": [&limited {status: 429, headers: {Retry-After: 2}}, {status: 200, body: {ok: true}}]
    expect:
      built_in:
        outcome: success
        requests: 2
        outputs: {Measure: {waited_two_seconds: false}}
      wait_node:
        outcome: success
        requests: 2
        outputs: {Measure: {waited_two_seconds: true}}
  always_limited:
    description: Always told to come back in two seconds.
    http:
      "*": [*limited]
    expect:
      built_in: {outcome: failure, requests: 3}
      wait_node: {outcome: failure, requests: 3}

figures:
  built_in_ms: {median: runs.duration_ms, where: {scenario: limited_once, strategy: built_in}}
  wait_node_ms: {median: runs.duration_ms, where: {scenario: limited_once, strategy: wait_node}}
  built_in_gave_up_ms: {median: runs.duration_ms, where: {scenario: always_limited, strategy: built_in}}
  wait_node_gave_up_ms: {median: runs.duration_ms, where: {scenario: always_limited, strategy: wait_node}}

publish: [samples.json]

limits:
  - The fixture serves the second request however early it comes. A real server may refuse it, or extend the limit.
  - Retry-After is given in seconds. Its other form, a date, is not examined.
  - Waits long enough for n8n to park the execution are not examined.
