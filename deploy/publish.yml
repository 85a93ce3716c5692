# For a fork of this repository: copy it to .github/workflows/, and set Pages to deploy from Actions.
name: Publish the feeds
on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:
concurrency: tracker
permissions:
  contents: write
  pages: write
  id-token: write
jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install .
      - id: pages
        uses: actions/configure-pages@v5
      # The database is kept as a release's asset, because a cache can be evicted and its history with it.
      # A download that fails stops the job, so that an empty database never replaces the real one.
      - name: Restore the database
        run: |
          tags=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
          if grep -qx database <<<"$tags"; then
            gh release download database --pattern tracker.db --dir data
          fi
      - run: tracker run --base-url "$BASE_URL"
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - name: Keep the database
        run: |
          tracker backup "$RUNNER_TEMP/tracker.db"
          if gh release view database >/dev/null; then
            gh release upload database "$RUNNER_TEMP/tracker.db" --clobber
          else
            gh release create database "$RUNNER_TEMP/tracker.db" --prerelease --notes "The tracker's database"
          fi
      - uses: actions/upload-pages-artifact@v3
        with:
          path: data/site
      - uses: actions/deploy-pages@v4
      - run: tracker status
