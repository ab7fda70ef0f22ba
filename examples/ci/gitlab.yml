# For .gitlab-ci.yml. Set the variable FIDELIS_GIT to the URL of the fidelis repository.
fidelis:
  image: rust:1-bookworm
  cache:
    key: fidelis
    paths: [.tools]
  before_script:
    - apt-get update && apt-get install -y chromium-headless-shell fonts-liberation fonts-noto-color-emoji
    - cargo install --locked --root .tools --git "$FIDELIS_GIT" fidelis
  script:
    - .tools/bin/fidelis -C suite check --baseline --junit fidelis/junit.xml --report fidelis/report.html
  artifacts:
    when: always
    paths: [fidelis]
    reports:
      junit: fidelis/junit.xml
