const ALLOWED_FAILURES = 5;

export function isLocked(account) {
  return account.failedLogins >= ALLOWED_FAILURES;
}

export function recordLogin(account, succeeded) {
  account.failedLogins = succeeded ? 0 : account.failedLogins + 1;
}
