id: idempotency-conflict
title: When the server is strict about idempotency keys
question: What becomes of a retry if the server answers 409 while the first request is in flight, and 422 to a changed body?
conclusion: The order was always stored exactly once, but a retry that came too soon, or with another body, reported a failure.
repetitions: 3

strategies:
  quick: {node: Quick retry, tries: 3, wait_ms: 100, timeout_ms: 300}
  patient: {node: Patient retry, tries: 3, wait_ms: 2000, timeout_ms: 300}
  stamped:
    description: As patient, with the time of sending in the body.
    node: Patient retry with time stamp
    tries: 3
    wait_ms: 2000
    timeout_ms: 300

common:
  idempotency: {in_flight: 409, changed_body: 422}

scenarios: # the expectations come from an exploratory run
  immediate:
    description: Every reply is in time.
    http:
      "POST /*/orders": [{status: 201, commit: true}]
    expect:
      quick: &placed {outcome: success, requests: 1, records: 1}
      patient: *placed
      stamped: *placed
  slow_first:
    description: The first request is stored at once, and answered after 1500 ms.
    http:
      "POST /*/orders": [{status: 201, commit: true, delay_ms: 1500}, {status: 201, commit: true}]
    expect:
      quick: {outcome: failure, requests: 3, records: 1}
      patient: {outcome: success, requests: 2, records: 1}
      stamped: {outcome: failure, requests: 3, records: 1}

figures:
  most_records: {max: runs.records}
  quick_conflicts: {count: requests, where: {strategy: quick, reply: 409}}
  patient_conflicts: {count: requests, where: {strategy: patient, reply: [409, 422]}}
  stamped_rejections: {count: requests, where: {strategy: stamped, reply: 422}}
  failures: {count: runs, where: {outcome: failure}}
  failures_without_record: {count: runs, where: {outcome: failure, records: 0}}

publish: [samples.json]

limits:
  - Providers differ in which conflicts they detect, and in the status that they give them.
  - The outcome depends on how the wait between tries compares with the server's delay. One delay is examined.
  - Keys never expire here, and there is one client.
