# Creates a tenant like the tutorial's, so that each guide starts from the same place.
# With the tutorial's two servers running, use: source examples/setup.sh

api() {
  [[ $2 == /* ]] || { echo "Use: api KEY /PATH. Is the key's variable empty?" >&2; return 1; }
  local response
  response=$(curl -sS --fail-with-body "http://127.0.0.1:8000/v1$2" -H "Authorization: Bearer $1" "${@:3}") ||
    { printf '%s\n' "$response" >&2; return 1; }
  printf '%s\n' "$response"
}

# Invites a person with the given fields, accepts the invitation, and prints the person's API key.
add_person() {
  api "$KEY" /members -d "$(jq '{kind: "person"} + .' <<< "$1")" |
    jq '{token: .invite_token}' | api "" /invites/accept -d @- | jq -r .api_key
}

_set_up() {
  local slug="acme-$RANDOM$RANDOM" tenant
  SHOP_KEY="shop-key-of-$slug"
  curl -s http://127.0.0.1:8001 > /dev/null || { echo "Start the shop first: python3 examples/shop.py" >&2; return 1; }
  tenant=$(api "$(cat .retinue/operator.key)" /tenants -d '{"name": "Acme", "slug": "'"$slug"'",
    "admin_email": "you@example.com", "allowed_networks": ["127.0.0.1/32"]}') || return
  KEY=$(jq -r .admin_key <<< "$tenant")
  api "$KEY" /credentials > /dev/null -d '{"name": "shop", "value": "'"$SHOP_KEY"'"}' &&
  api "$KEY" /tools > /dev/null -d '{
    "name": "look_up_order",
    "description": "Shows what was ordered, paid and refunded.",
    "input_schema": {"type": "object", "required": ["order"], "properties": {"order": {"type": "string"}}},
    "http": {"method": "GET", "url": "http://127.0.0.1:8001/orders/{order}", "auth": {"credential": "shop"}},
    "risk": "low",
    "side_effects": {"access": "read"}}' &&
  api "$KEY" /tools > /dev/null -d '{
    "name": "issue_refund",
    "description": "Refunds a paid order.",
    "input_schema": {"type": "object", "required": ["order", "cents"],
                     "properties": {"order": {"type": "string"}, "cents": {"type": "integer"}}},
    "http": {"method": "POST", "url": "http://127.0.0.1:8001/orders/{order}/refunds", "auth": {"credential": "shop"}},
    "risk": "high",
    "side_effects": {"access": "write", "reversible": false}}' &&
  api "$KEY" /agents > /dev/null -d '{
    "name": "support", "instructions": "Refund damaged goods.", "tools": ["look_up_order", "issue_refund"]}' &&
  REVIEWER=$(add_person '{"email": "reviewer@example.com", "roles": ["reviewer"]}') &&
  echo "Created the tenant $slug, with the agent support and the tools look_up_order and issue_refund."
}

_set_up
