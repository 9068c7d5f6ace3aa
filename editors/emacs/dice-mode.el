;;; dice-mode.el --- Major mode for dice notation -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; SPDX-License-Identifier: MIT OR Apache-2.0

;;; Commentary:

;; Colours and indents .dice files, and tells Eglot how to start `dice lsp'.

;;; Code:

(require 'dice-indent)

(defgroup dice nil
  "Dice notation."
  :group 'languages)

(defcustom dice-server-path "dice"
  "The dice program, as a name on variable `exec-path' or an absolute path."
  :type 'string)

(defvar dice-dialect)
(declare-function eglot-current-server "eglot")
(declare-function jsonrpc-notify "jsonrpc")

(defun dice--set-dialect (option dialect)
  "Set OPTION to DIALECT, and tell the servers that are running."
  (set-default option dialect)
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (when (and (derived-mode-p 'dice-mode) (bound-and-true-p eglot--managed-mode))
        (jsonrpc-notify (eglot-current-server) :workspace/didChangeConfiguration
                        (list :settings (list :dice (list :dialect dice-dialect))))
        ;; Eglot takes no request to refresh its hints.  It asks for them when text is coloured,
        ;; unless that is the region it last asked about.
        (kill-local-variable 'eglot--outstanding-inlay-hints-last-region)
        (font-lock-flush)))))

(defcustom dice-dialect "standard"
  "The dialect of a program with no dialect line.
Set through Customize or `setopt', it takes effect at once."
  :type '(choice (const "standard") (const "rollem") (const "d7") (const "classic")
                 (const "roll20") (const "foundry") (const "avrae"))
  :initialize #'custom-initialize-default
  :set #'dice--set-dialect
  :safe #'stringp)

(defvar dice-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (operator (string-to-list "+-%<>="))
      (modify-syntax-entry operator "." table))
    (modify-syntax-entry ?\" "\"" table)
    (modify-syntax-entry ?\\ "\\" table)
    (modify-syntax-entry ?@ "_" table)
    (modify-syntax-entry ?/ ". 124" table)
    (modify-syntax-entry ?* ". 23b" table)
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    ;; A description is a comment of a third style.
    (modify-syntax-entry ?\[ "< c" table)
    (modify-syntax-entry ?\] "> c" table)
    table))

(defconst dice--modifiers
  (rx (* (or (seq (any "ei") (+ digit) "," (+ digit))
             (seq (or "min" "mi" "max" "<=" ">=" "<>" "!=" (any "=<>")) (? "-") (+ digit) (? "." (+ digit)))
             (seq (or "daro" "taro" "aro" "kh" "kl" "dh" "dl" "ro" "uo" "sa" "ns" "!p" (any "!cdefikrsu"))
                  (* digit))))))

(defun dice--syntax-propertize (start end)
  "Mark what the syntax table gets wrong between START and END."
  (goto-char start)
  (while (and (< (point) end)
              (re-search-forward (rx (or (seq symbol-start (+ digit) "#") (any "\"\\["))) end t))
    (let ((at (1- (point))))
      (unless (save-excursion (nth 8 (syntax-ppss at)))
        (cond
         ;; Two square brackets open an inline roll, and one a description.
         ((eq (char-after at) ?\[)
          (when (eq (char-after) ?\[)
            (forward-char)
            (put-text-property at (point) 'syntax-table (string-to-syntax "."))))
         ;; The # of 6#4d6 repeats, and a backslash escapes only in a text.
         ((not (eq (char-after at) ?\")) (dice--put-syntax at "."))
         (t
          (goto-char at)
          (re-search-forward (rx dice--open-text))
          (if (eq (char-after) ?\")
              (forward-char)
            ;; A text that is still being typed ends with its line.
            (dice--put-syntax at "|")
            (unless (eolp) (dice--put-syntax (point) "."))
            (end-of-line)
            (unless (eobp) (dice--put-syntax (point) "|")))))))))

(defun dice--put-syntax (position syntax)
  "Give the character at POSITION the syntax that the string SYNTAX describes."
  (put-text-property position (1+ position) 'syntax-table (string-to-syntax syntax)))

(defconst dice--font-lock-keywords
  `((,(rx (or bol ";") (* blank) (group dice--label) ":")
     ;; In brackets, `else:' is a row of a table.
     1 (and (<= (save-match-data (car (syntax-ppss))) 0) 'font-lock-function-name-face))
    (,(rx (or (seq (any "@?") "{" (* (not (any "}\n"))) "}")
              (seq "@" (+ (any alnum "_")) (* "." (+ (any alnum "_"))))))
     . font-lock-variable-name-face)
    (,(regexp-opt '("dialect" "order" "input" "let" "var" "def" "in" "if" "then" "else" "and" "or" "not"
                    "while" "for" "do" "end" "given")
                  'words)
     . font-lock-keyword-face)
    (,(regexp-opt '("true" "false") 'words) . font-lock-constant-face)
    (,(rx bow (group (+ (any alpha "_"))) "(") 1
     (and (> (length (match-string 1)) 2) 'font-lock-builtin-face))
    (,(rx (group (or (seq (* digit) (any "dD") (or (+ digit) "%" (seq (any "fF") (? "." digit)) eow))
                     (seq (or (seq (+ digit) (any "kswtдк")) (seq bow (any "sBGW"))) (+ digit))))
          (group (regexp dice--modifiers)))
     (1 font-lock-type-face) (2 font-lock-builtin-face))
    (,(rx "}" (group (regexp dice--modifiers))) 1 font-lock-builtin-face)
    (,(rx bow (+ digit) (? "." (+ digit))) . font-lock-constant-face)))

;;;###autoload
(define-derived-mode dice-mode prog-mode "Dice"
  "Major mode for dice notation."
  (setq-local comment-start "// "
              comment-start-skip (rx (or "//" "/*" "#") (* blank))
              indent-tabs-mode nil
              indent-line-function #'dice-indent-line
              indent-region-function #'dice-indent-region
              electric-indent-chars (append '(?\) ?}) electric-indent-chars)
              ;; Upper and lower case are the same.
              font-lock-defaults '(dice--font-lock-keywords nil t)
              syntax-propertize-function #'dice--syntax-propertize))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.dice\\'" . dice-mode))

(defun dice--server-contact (&rest _)
  "Say how Eglot starts the server."
  (list dice-server-path "lsp" :initializationOptions (list :dialect dice-dialect)))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(dice-mode . dice--server-contact)))

(provide 'dice-mode)
;;; dice-mode.el ends here
