# `./dev docs` builds this site. docgen/site_hooks.py adds the API endpoints, the changelog and the contributing page.
site_name: Retinue
strict: true
hooks: [docgen/site_hooks.py]
theme:
  name: material
  font: false  # Fonts would come from a CDN.
  features: [content.code.copy, navigation.footer, search.highlight]
extra_css: [site.css]
plugins:
  - search:
      separator: '[\s\-,;:/(){}"]+'  # Dots and underscores stay, so that `tool_call.denied` is one word.
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Tutorials:
      - tutorial.md
      - tutorial-python.md
      - tutorial-typescript.md
  - Guides:
      - guides/bring-your-own-agent.md
      - guides/use-a-real-model.md
      - guides/connect-an-api.md
      - guides/connect-an-mcp-server.md
      - guides/run-tools-elsewhere.md
      - guides/start-runs-from-events.md
      - guides/run-a-batch.md
      - guides/use-the-command-line.md
      - guides/write-a-rule.md
      - guides/catch-a-planted-address.md
      - guides/run-a-review-desk.md
      - guides/decide-in-slack.md
      - guides/hold-a-conversation.md
      - guides/change-an-agent.md
      - guides/find-anything.md
      - guides/prove-what-happened.md
      - guides/deploy.md
      - guides/back-up-and-upgrade.md
      - guides/monitor.md
      - guides/set-up-sign-in.md
      - guides/limit-spending.md
      - guides/preview-and-undo.md
      - guides/work-with-files.md
      - guides/give-an-agent-memory.md
      - guides/delegate-and-schedule.md
      - guides/check-an-agents-work.md
      - guides/keep-configuration-in-git.md
      - guides/erase-data.md
      - guides/host-customers.md
      - guides/roll-out-a-template.md
      - guides/share-a-model-and-bill-for-it.md
      - guides/act-as-each-user.md
  - Explanations:
      - explanations/the-way-of-a-call.md
      - explanations/guarantees.md
      - explanations/security.md
      - explanations/long-runs.md
      - explanations/architecture.md
      - figures.md
  - Reference:
      - reference/api.md
      - reference/clients.md
      - reference/signatures.md
      - reference/expressions.md
      - reference/origins.md
      - reference/model-providers.md
      - reference/fake-model.md
      - reference/audit-export.md
      - reference/glossary.md
      - reference/settings.md
      - reference/commands.md
      - reference/limits.md
      - reference/statuses.md
      - reference/events.md
  - CHANGELOG.md
  - CONTRIBUTING.md
