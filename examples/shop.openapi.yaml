# Describes part of the shop in shop.py, for docs/guides/connect-an-api.md.
openapi: 3.1.0
info: {title: Shop, version: "1"}
paths:
  /customers/{customer}/orders:
    get:
      operationId: list_orders
      summary: Lists the orders of one customer.
      parameters:
        - {name: customer, in: path, required: true, description: "A customer, such as C-1.", schema: {type: string}}
      responses:
        "200": {description: The orders.}
  /refunds/{refund}:
    delete:
      operationId: cancel_refund
      summary: Cancels a refund.
      parameters:
        - {name: refund, in: path, required: true, description: "A refund, such as R-1.", schema: {type: string}}
      responses:
        "200": {description: The cancelled refund.}
