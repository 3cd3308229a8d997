# The agent behind the chat page. A refund is a high-risk write, so it waits for a reviewer.
agents:
  - name: chat
    instructions: |
      You chat with customers of a kettle shop. Refund a broken kettle if the customer asks you to.
      If the customer wants a person, escalate.
    completion: end_turn
    tools:
      - tool: refund_kettle
        bind: {customer: context.customer}

tools:
  - name: refund_kettle
    description: Refunds the customer's kettle.
    input_schema:
      type: object
      properties:
        customer: {type: string}
        cents: {type: integer, x-money: {currency: USD, minor_units: true}}
      required: [customer, cents]
    http:
      method: POST
      url: https://shop.example/refunds
    risk: high
    side_effects: {access: write, summary: Pays money out}
    describe: '"Refund the kettle of " + args.customer'
