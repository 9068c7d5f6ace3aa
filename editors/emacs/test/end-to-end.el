;;; end-to-end.el --- Drive a real server through dice-mode -*- lexical-binding: t -*-

;;; Commentary:

;; DICE=/path/to/dice emacs -Q --batch -l editors/emacs/test/end-to-end.el

;;; Code:

(require 'ert)
(require 'eglot)
(add-to-list 'load-path (expand-file-name ".." (file-name-directory load-file-name)))
(require 'dice-mode)

(setq dice-server-path (getenv "DICE"))

(defun dice-test--with-file (before after body)
  "Call BODY in a served buffer that holds BEFORE, the cursor, and AFTER."
  (let ((folder (make-temp-file "dice" t)))
    (with-current-buffer (find-file (expand-file-name "a.dice" folder))
      (insert before)
      (save-excursion (insert after))
      (apply #'eglot (eglot--guess-contact))
      (unwind-protect (funcall body)
        (eglot-shutdown (eglot-current-server))
        (delete-directory folder t)))))

(defun dice-test--wait-for (condition)
  "Wait until CONDITION returns non-nil."
  (with-timeout (20 (ert-fail "Timed out"))
    (while (not (funcall condition))
      (accept-process-output nil 0.05))))

(ert-deftest dice-completes-a-modifier-and-spares-the-rest-of-the-line ()
  (dice-test--with-file
   "1 + 4d6k" " + 3"
   (lambda ()
     (let* ((offered nil)
            (completion-in-region-function
             (lambda (start end table predicate)
               (setq offered (all-completions (buffer-substring start end) table predicate))
               (let ((choice (car (member "4d6kl" offered))))
                 (delete-region start end)
                 (insert choice)
                 (funcall (plist-get completion-extra-properties :exit-function) choice 'finished)))))
       (completion-at-point)
       (should (member "4d6kh" offered))
       (should (equal (buffer-string) "1 + 4d6kl + 3"))))))

(ert-deftest dice-refreshes-hints-for-a-new-dialect ()
  (dice-test--with-file
   "3d8>12" "\n"
   (lambda ()
     (let ((hinted (lambda (words)
                     ;; Redisplay would do this.
                     (jit-lock-fontify-now)
                     (seq-some (lambda (overlay)
                                 (string-search words (concat (overlay-get overlay 'before-string)
                                                              (overlay-get overlay 'after-string))))
                               (overlays-in (point-min) (point-max))))))
       (let ((noninteractive nil))
         (font-lock-mode))
       (dice-test--wait-for (lambda () (funcall hinted "mean 0")))
       (unwind-protect
           (progn (setopt dice-dialect "rollem")
                  (dice-test--wait-for (lambda () (funcall hinted "% true"))))
         (setopt dice-dialect "standard"))))))

(ert-run-tests-batch-and-exit)
;;; end-to-end.el ends here
