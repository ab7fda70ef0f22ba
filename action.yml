name: fidelis
description: Holds a fidelis suite to its ceilings, writes the job summary and uploads the report.
branding: {icon: eye, color: blue}

inputs:
  suite:
    description: The folder with fidelis.toml.
    default: .
  arguments:
    description: More arguments for `fidelis check --baseline`, separated by spaces.
    default: ''
  office:
    description: Whether to install LibreOffice, for PPTX, ODP and DOCX references.
    default: 'false'
  artifact:
    description: The name of the artifact with the report. Each job of a matrix needs its own.
    default: fidelis-report

outputs:
  verdict:
    description: pass, fail or error.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/identify"'
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/fidelis
        key: fidelis-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install"'
      env:
        INPUT_OFFICE: ${{ inputs.office }}
    # Saved before the check: actions/cache saves only after a job that succeeds, so failing jobs would build again.
    - uses: actions/cache/save@v5
      if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/fidelis
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/check"'
      env:
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && steps.check.outputs.report != '' }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.check.outputs.report }}
