# A GitHub Actions workflow that fails when your port drifts from its original.
# Set the repository variable CLINBRIDGE_IMAGE to where you pushed the clinbridge image.
name: Port drift

on: [push, pull_request]

jobs:
  crosscheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check the port against the fitted R model
        env:
          IMAGE: ${{ vars.CLINBRIDGE_IMAGE }}
        run: >
          docker run --rm --network none --user "$(id -u):$(id -g)" --volume "$PWD:/work" "$IMAGE"
          crosscheck cohort.csv --against risk.rds --port risk.joblib --require identical --explain
          --out crosscheck
      - name: Show the summary
        if: always()
        run: cat crosscheck/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: crosscheck
          path: |
            crosscheck/report.html
            crosscheck/summary.md
            crosscheck/junit.xml
