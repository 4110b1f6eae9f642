id: smtp-retry
title: Does a retry send the mail that already went out again?
question: When one recipient of a batch is turned away for a moment, who gets a second copy?
conclusion: Retrying a batch repeated the accepted message. Looping over single items did not, but a second execution did.
driver: cli # exit codes are part of the result

strategies:
  batch:
    description: Send Email gets all eligible items at once.
    workflow: workflow.batch.json
    node: Send Email
    tries: 2
    wait_ms: 1000
  one_item:
    description: A loop hands Send Email one item at a time.
    node: Send Email
    tries: 2
    wait_ms: 1000

common:
  smtp:
    first@example.invalid: [{status: 250}]
    retry@example.invalid: [{status: 450}, {status: 250}]
    fail@example.invalid: [{status: 450}]

scenarios:
  transient:
    description: The workflow's own four requests. One recipient is turned away once.
    expect:
      batch:
        outcome: success
        exits: [0]
        requests: 4
        records: 3
        targets:
          first@example.invalid: {requests: 2, records: 2}
          retry@example.invalid: {requests: 2, records: 1}
        outputs: &flagged
          Rejected:
            - {id: REQ-1, status: duplicate-in-batch}
            - {id: REQ-2, status: invalid}
      one_item:
        outcome: success
        exits: [0]
        requests: 3
        records: 2
        targets:
          first@example.invalid: {requests: 1, records: 1}
          retry@example.invalid: {requests: 2, records: 1}
        outputs: *flagged

  transient_twice:
    description: The same, executed twice against one receiver.
    executions: 2
    expect:
      one_item:
        outcome: success
        exits: [0, 0]
        requests: 5
        records: 4
        targets:
          first@example.invalid: {requests: 2, records: 2}
          retry@example.invalid: {requests: 3, records: 2}

  permanent:
    description: One request, to a recipient that is always turned away.
    input:
      requests: [{id: REQ-4, email: fail@example.invalid}]
    expect:
      one_item:
        outcome: failure
        exits: [1]
        requests: 2
        records: 0
        targets:
          fail@example.invalid: {requests: 2, records: 0}

figures:
  batch_first: {count: records, where: {scenario: transient, strategy: batch, target: first@example.invalid}}
  batch_retry: {count: records, where: {scenario: transient, strategy: batch, target: retry@example.invalid}}
  batch_attempts: {count: requests, where: {scenario: transient, strategy: batch}}
  loop_first: {count: records, where: {scenario: transient, strategy: one_item, target: first@example.invalid}}
  loop_retry: {count: records, where: {scenario: transient, strategy: one_item, target: retry@example.invalid}}
  loop_attempts: {count: requests, where: {scenario: transient, strategy: one_item}}
  twice_first: {count: records, where: {scenario: transient_twice, target: first@example.invalid}}
  twice_retry: {count: records, where: {scenario: transient_twice, target: retry@example.invalid}}
  twice_attempts: {count: requests, where: {scenario: transient_twice}}
  permanent_accepted: {count: records, where: {scenario: permanent}}
  permanent_attempts: {count: requests, where: {scenario: permanent}}

publish: [results.json]

limits:
  - That a server accepts a message does not mean that it reaches an inbox.
  - Executing the workflow again sends the mail again.
  - Durable deduplication, concurrency, a provider's idempotency, bounces, alerts and a recovery queue are not examined.
  - The address validation is partial on purpose.
  - A mail catcher that accepts everything shows the wiring, but none of these failures.
  - Never expose the receiver to a network, or use real customers' data.
