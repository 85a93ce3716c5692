# For a fork of this repository: copy it to .github/workflows/, and set Pages to deploy from Actions.
name: Publish the feeds
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
concurrency: tracker
permissions:
  actions: write
  contents: write
  pages: write
  id-token: write
jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    env:
      GH_TOKEN: ${{ github.token }}
      KEPT: '[.assets[] | select(.state == "uploaded")] | sort_by(.createdAt)'
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install .
      - id: pages
        run: |
          url=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .html_url)
          echo "base_url=$url" >>"$GITHUB_OUTPUT"
      # The database is kept as a release's asset, because a cache can be evicted and its history with it.
      # A download that fails stops the job, so that an empty database never replaces the real one.
      - name: Restore the database
        run: |
          tags=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
          if grep -qx database <<<"$tags"; then
            newest=$(gh release view database --json assets --jq "$KEPT | last | .name // empty")
            if [ -n "$newest" ]; then
              mkdir -p data
              gh release download database --pattern "$newest" --output data/tracker.db
            fi
          fi
      - run: tracker run --base-url "$BASE_URL"
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      # Under a new name, because replacing an asset deletes it first. The last three copies stay.
      - name: Keep the database
        run: |
          copy="$RUNNER_TEMP/tracker-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.db"
          tracker backup "$copy"
          gh release view database >/dev/null || gh release create database --prerelease --notes "The tracker's database"
          gh release upload database "$copy"
          gh release view database --json assets --jq "$KEPT | .[:-3][].name" | while read -r old; do
            gh release delete-asset database "$old" --yes
          done
      - uses: actions/upload-pages-artifact@v5
        with:
          path: data/site
      - uses: actions/deploy-pages@v5
      - run: tracker status
      # GitHub turns a public repository's schedule off after 60 days without activity. This starts them anew.
      - name: Keep the schedule on
        if: always()
        # By its file, since by its name gh finds only a workflow that is off.
        run: gh workflow enable "$(basename "${GITHUB_WORKFLOW_REF%@*}")"
